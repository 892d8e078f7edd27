import pytest
from nats.js.errors import BadRequestError

from copydesk.bus.connection import is_transient


@pytest.mark.parametrize(("err_code", "retried"), [(10005, True), (10074, False)])
def test_a_cluster_that_is_still_forming_is_waited_for_and_a_wrong_request_is_not(err_code, retried):
    assert is_transient(BadRequestError(code=400, err_code=err_code)) is retried
