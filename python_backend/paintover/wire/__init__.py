"""The protocol: messages, the client and the listener.

A message is defined in messages.py (painting) or recording_messages.py (directing an engine), and added to the union
at the foot of that file. shared_schema/ is generated from those unions.
"""
