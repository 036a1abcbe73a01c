from decisionpack.cli import main

main()
