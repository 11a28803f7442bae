from scotoma.cli.main import main

main()
