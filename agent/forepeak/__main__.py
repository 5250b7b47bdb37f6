from forepeak.cli import main

main()
