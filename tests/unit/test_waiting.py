from copydesk.client.waiting import log_waiting


def test_a_clients_wait_is_logged_and_stays_out_of_its_programs_output(capsys, caplog):
    log_waiting("run first to come to rest")

    assert capsys.readouterr().out == "" and "run first to come to rest" in caplog.text
