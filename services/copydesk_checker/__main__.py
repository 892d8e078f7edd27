if __name__ == "__main__":
    import gc

    gc.disable()  # Until `serve`: it would add a fifth to the time of the imports.

    import sys
    from functools import partial

    from copydesk.llm.routing import AnyModel
    from copydesk.service.app import serve
    from copydesk_checker.wiring import wire

    serve("checker", partial(wire, model=AnyModel(), domains=sys.argv[1:]))
