"""One of two launched processes. It runs each command line in a JSON list, so that torch is imported once."""

import json
import sys

import torch.distributed
from paintover.cli.main import app
from paintover.training.process_group import ProcessGroup

ProcessGroup.close = lambda _: None
for arguments in json.loads(sys.argv[1]):
    app(arguments, standalone_mode=False)
torch.distributed.destroy_process_group()
