if __name__ == "__main__":
    from copydesk.service.app import serve
    from copydesk_orchestrator.wiring import wire

    serve("orchestrator", wire)
