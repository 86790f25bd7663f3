from sidescore.cli import main

main()
