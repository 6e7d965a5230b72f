from paintover.cli.main import main

main()
