if __name__ == "__main__":
    import sys
    from functools import partial

    from copydesk.bus.service import serve
    from copydesk_checker.wiring import wire

    serve("checker", partial(wire, domains=sys.argv[1:]))
