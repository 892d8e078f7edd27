if __name__ == "__main__":
    from copydesk_gateway.wiring import main

    main()
