from rapback.cli.main import main

main()
