import asyncio
import gzip
import itertools
import shutil
import ssl
import subprocess
import sys
import time
from datetime import date

import pytest

from copydesk_librarian.web import FetchFailed
from copydesk_librarian.web.downloads import SiteBusy
from tests.site import Reply, Site, article, block_page, pricing_pages, redirect, robots

POST = article("Queues", "Acme Queue keeps messages for 14 days.")
GZIP = {"Content-Encoding": "gzip"}


async def test_a_page_comes_with_its_final_address_date_and_links(site, fetch):
    page = article("Queues", "It keeps messages.", published="2026-03-04", links={"the limits": "limits"})
    site.pages |= {"/old": redirect("/blog/new", 301), "/blog/new": page}
    page = await fetch("/old#top")
    assert page.url == site.url("/blog/new")
    assert (page.document.title, page.document.published) == ("Queues", date(2026, 3, 4))
    assert [link.url for each in page.document.passages for link in each.links] == [site.url("/blog/limits")]


async def test_a_meta_refresh_is_a_redirect(site, fetch):
    site.pages |= {
        "/old": '<meta http-equiv="Refresh" content="0; URL=/new">Moved to a new place.',
        "/new": POST,
    }
    assert (await fetch("/old")).url == site.url("/new")


async def test_a_cookie_set_by_a_redirect_is_sent_back(site, fetch):
    setting = Reply(status=302, headers={"Location": "/", "Set-Cookie": "seen=1"})
    site.pages["/"] = lambda request: POST if request.headers["Cookie"] == "seen=1" else setting
    assert "14 days" in (await fetch("/")).document.text


async def test_the_charset_in_the_header_is_honoured(site, fetch):
    site.pages["/"] = Reply(
        "<p>Cena je 5 Kč měsíčně.</p>".encode("cp1250"), type="text/html; charset=windows-1250"
    )
    assert (await fetch("/")).document.text == "Cena je 5 Kč měsíčně."


async def test_a_download_is_read_by_its_file_name(site, fetch):
    named = {"Content-Disposition": 'attachment; filename="prices.csv"'}
    site.pages["/get"] = Reply("Plan,Price\nTeam,49\n", type="application/octet-stream", headers=named)
    assert "Plan: Team | Price: 49" in (await fetch("/get")).document.text


async def test_gzip_of_several_members_is_read_whole(site, fetch):
    site.pages["/"] = Reply(
        gzip.compress(POST[:90].encode()) + gzip.compress(POST[90:].encode()), headers=GZIP
    )
    assert "14 days" in (await fetch("/")).document.text


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply(POST, 404), "answered HTTP 404"),
        (Reply(POST, 206), "answered HTTP 206"),
        (block_page(403), "blocked the request with HTTP 403"),
        (block_page(), "block page"),
        (article("acme.example", "Sorry, you have been blocked."), "block page"),
        (article("Access Denied", "Reference 18.2f3c."), "block page"),
        (article("Page not found | Acme", "Try our home page instead."), "not found"),
        ("", "empty"),
        (article("Pricing", "Loading prices…", "© 2026 Acme Inc."), "empty"),
        (redirect("/"), "more than 10 times"),
        (redirect("ftp://127.0.0.1/"), "only http"),
        (Reply(POST, headers={"Content-Length": "9000"}), "broke"),
        (Reply(gzip.compress(POST.encode())[:-20], headers=GZIP), "ends early"),
        (Reply(POST, headers=GZIP), "damaged"),
        (Reply(POST, headers={"Content-Encoding": "br"}), "encoding"),
        (Reply(gzip.compress(b" " * 5_000_000), headers=GZIP), "larger than the limit"),
        (Reply(itertools.repeat(b"x" * 9000)), "larger than the limit"),
        (Reply(POST, headers={"Content-Length": "99999999999"}), "larger than the limit"),
        (Reply(b"%PDF-1.7 cut", type="application/pdf"), "PDF"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
async def test_what_is_not_the_whole_page_fails_with_its_cause(site, fetch, reply, cause):
    site.pages["/"] = reply
    with pytest.raises(FetchFailed, match=cause):
        await fetch("/", max_bytes=100_000)


@pytest.mark.parametrize(
    "page",
    [
        article("Why captchas fail", 'Sites ask you to "verify you are human", and 40% of visitors leave.'),
        article("Access denied errors explained", "The broker logs them when a token has expired."),
        article(
            "CAPTCHA", *[f"Verify you are human, says test {n}. " + "It is hard. " * 30 for n in range(6)]
        ),
        article("Prices", "Team costs $49."),
        article("Loading data", "Loading data takes two steps and needs no downtime."),
    ],
    ids=range(5),
)
async def test_an_article_is_not_taken_for_a_wall_or_an_empty_page(site, fetch, page):
    site.pages["/"] = page
    document = (await fetch("/")).document
    assert document.passages
    assert not document.warnings


async def test_the_time_out_covers_a_page_that_trickles(site, fetch):
    site.pages["/"] = Reply(time.sleep(0.05) or b"x" for _ in range(200))
    with pytest.raises(FetchFailed, match=r"in 0\.5 s"):
        await fetch("/", timeout_s=0.5)


async def test_an_unlisted_local_host_is_never_contacted(site, intranet, fetch):
    site.pages |= {
        "/hop": redirect(intranet.url("/")),
        "/meta": f'<meta http-equiv=refresh content="0;url={intranet.url()}">',
    }
    spellings = ["localhost", "127.0.0.1", "2130706433", "[::ffff:127.0.0.1]"]
    for target in ["/hop", "/meta", *[f"http://{host}:{intranet.port}/" for host in spellings]]:
        with pytest.raises(FetchFailed, match="COPYDESK_ALLOW_HOSTS"):
            await fetch(target)
    assert intranet.connections == 0


async def test_a_proxy_in_the_environment_is_not_used(site, intranet, fetch, monkeypatch):
    for name in ("http_proxy", "HTTP_PROXY", "ALL_PROXY"):
        monkeypatch.setenv(name, intranet.url())
    site.pages["/"] = POST
    await fetch("/")
    assert intranet.connections == 0


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
async def test_the_connection_goes_to_the_checked_address_and_verifies_the_name(fetch, tmp_path, monkeypatch):
    key, certificate = tmp_path / "key", tmp_path / "certificate"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=a -addext subjectAltName=DNS:a.localhost"
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)

    async def resolve(host):
        return ["127.0.0.1"]

    options = {"resolve": resolve, "allow_hosts": ["a.localhost", "b.localhost"]}
    with Site({"/": POST}, tls) as site:
        assert "14 days" in (await fetch(f"https://a.localhost:{site.port}/", **options)).document.text
        assert site.requests[-1].headers["Host"] == f"a.localhost:{site.port}"
        with pytest.raises(FetchFailed, match="certificate"):
            await fetch(f"https://b.localhost:{site.port}/", **options)


async def test_robots_txt_is_read_once_and_holds_across_redirects(site, fetcher):
    site.pages |= {"/robots.txt": robots("/private"), "/": POST, "/hop": redirect("/private/a")}
    async with fetcher() as opened:
        await asyncio.gather(opened.fetch(site.url("/")), opened.fetch(site.url("/")))
        with pytest.raises(FetchFailed, match=r"robots\.txt"):
            await opened.fetch(site.url("/hop"))
    assert site.paths == ["/robots.txt", "/", "/", "/hop"]


async def test_a_failing_robots_txt_allows_nothing_until_it_is_back(site, fetcher):
    site.pages |= {"/robots.txt": Reply(status=503), "/": POST}
    async with fetcher() as opened:
        with pytest.raises(FetchFailed, match=r"robots\.txt could not be read"):
            await opened.fetch(site.url("/"))
        del site.pages["/robots.txt"]
        assert (await opened.fetch(site.url("/"))).document.passages


async def test_requests_to_a_host_take_turns_and_the_wait_is_no_time_out(site, fetcher):
    site.pages["/"] = POST
    began = time.monotonic()
    async with fetcher(host_interval_s=0.4, timeout_s=1.5) as opened:
        await asyncio.gather(*(opened.fetch(site.url("/")) for _ in range(5)))
    assert [request.at - began >= 0.39 * at for at, request in enumerate(site.requests)] == [True] * 6


async def test_without_a_browser_a_frame_warns_and_a_shell_fails(site, fetch, tmp_path):
    site.pages |= {
        **pricing_pages(),
        "/app": '<title>App</title><div id="root"></div><script src="a.js"></script>',
    }
    page = await fetch("/pricing", chromium=tmp_path / "missing")
    assert "read without JavaScript" in page.document.warnings[0]
    with pytest.raises(FetchFailed, match="empty without JavaScript"):
        await fetch("/app", chromium=tmp_path / "missing")


def test_heavy_libraries_wait_until_they_are_used():
    check = (
        "import sys, copydesk_librarian.web, copydesk_librarian.mcp;"
        "print({'playwright', 'mcp', 'anthropic'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", check], text=True).strip() == "set()"


async def test_a_name_under_localhost_is_loopback_and_must_be_listed(site, fetch):
    site.pages["/"] = article("Home", "Some words to read.")
    url = f"http://docs.acme.localhost:{site.port}/"

    assert (await fetch(url, allow_hosts=["docs.acme.localhost"])).url == url
    with pytest.raises(FetchFailed, match="COPYDESK_ALLOW_HOSTS"):
        await fetch(url)


async def test_the_user_agent_has_the_contact_address_and_a_refusal_asks_for_one(site, fetch):
    site.pages["/"] = lambda request: (
        article("Filing", "Some words to read.")
        if "@" in request.headers["User-Agent"]
        else Reply(status=403)
    )

    assert (await fetch("/", contact="ops@example.com")).document.title == "Filing"
    with pytest.raises(FetchFailed, match="COPYDESK_CONTACT"):
        await fetch("/")


async def test_a_busy_site_is_asked_again_after_the_pause_that_it_names(site, fetch):
    replies = iter(
        [Reply(status=429, headers={"Retry-After": "0.2"}), article("Late", "Some words to read.")]
    )
    site.pages |= {"/": lambda request: next(replies), "/never": Reply(status=503)}

    assert (await fetch("/")).document.title == "Late"
    assert site.requests[-1].at - site.requests[-2].at >= 0.2
    with pytest.raises(SiteBusy):
        await fetch("/never")
    assert site.paths.count("/never") == 3


async def test_a_cookie_outlasts_a_refresh_and_an_odd_encoding_label_is_ignored(site, fetch):
    page = Reply(article("In", "Some words to read."), headers={"Content-Encoding": "aws-chunked"})
    site.pages["/a"] = Reply('<meta http-equiv="refresh" content="0; url=/b">', headers={"Set-Cookie": "k=1"})
    site.pages["/b"] = lambda request: page if request.headers["Cookie"] == "k=1" else Reply(status=403)

    assert (await fetch("/a")).document.title == "In"


async def test_a_consent_wall_in_any_language_is_no_evidence(site, fetch):
    wall = article("Avant de continuer", "Nous utilisons des cookies pour personnaliser nos annonces.")
    news = article("Ferry", "The ferry is back in service after a long refit this spring.", "We use cookies.")
    site.pages |= {"/wall": f"{wall}<button>Accepter</button>", "/news": f"{news}<button>OK</button>"}
    site.pages |= {
        "/story": redirect("/consent?to=story"),
        "/consent": article("Wait", "Choose an option first."),
    }

    assert (await fetch("/news")).document.title == "Ferry"
    for path in ("/wall", "/story"):
        with pytest.raises(FetchFailed, match="consent wall"):
            await fetch(path)


async def test_a_proxy_is_used_for_the_internet_and_opens_no_private_address(site, fetch):
    site.pages["/a"] = article("Through", "Some words to read.")

    async def resolve(host):
        if host == "wiki.example":
            return ["10.0.0.7"]
        raise OSError

    page = await fetch("http://news.example/a", proxy=site.url(), resolve=resolve, allow_hosts=[])

    assert page.document.title == "Through" and site.requests[-1].headers["Host"] == "news.example"
    for host, cause in (("wiki.example", "private or local"), ("intranet", "not found")):
        with pytest.raises(FetchFailed, match=cause):
            await fetch(f"http://{host}/a", proxy=site.url(), resolve=resolve)
