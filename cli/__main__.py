from capledger.cli.main import main

main()
