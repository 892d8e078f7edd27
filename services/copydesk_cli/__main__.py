if __name__ == "__main__":
    from copydesk_cli.main import main

    main()
