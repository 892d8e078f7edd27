if __name__ == "__main__":
    import gc

    gc.disable()  # Until `serve`: it would add a fifth to the time of the imports.

    from copydesk.service.app import serve
    from copydesk_orchestrator.wiring import wire

    serve("orchestrator", wire)
