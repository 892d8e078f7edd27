if __name__ == "__main__":
    from copydesk.bus.service import serve
    from copydesk_checker.wiring import wire

    serve("checker", wire)
