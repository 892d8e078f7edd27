if __name__ == "__main__":
    from copydesk.bus.service import serve
    from copydesk_orchestrator.wiring import wire

    serve("orchestrator", wire)
