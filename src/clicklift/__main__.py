from clicklift.cli.app import main

main()
