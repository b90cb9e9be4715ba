from hdatune.cli import main

main()
