"""Invented sources with faithful claims and planted errors, by kind. Model-written and model-labelled.

A line that starts with `+` is faithful to the source above it. One that starts with a rule's name breaks it.
"""
# ruff: noqa: E501

from typing import NamedTuple

KINDS = {
    "money": """
The Team plan costs $49 per user per month and includes 1,200 build minutes. Annual billing saves 15%.
    + The Team plan is USD 49 a month.
    + Team costs US$49.00/user/mo.
    + Each user costs forty-nine dollars monthly.
    + It costs 49 a month.
    + The plan includes 1.2k minutes.
    + The plan includes twelve hundred build minutes.
    + The plan includes one thousand two hundred build minutes.
    + It includes 20 hours of builds.
    + It costs about $50 a month.
    + It costs just under $50.
    + It saves fifteen per cent.
    figure It costs $49 per year.
    figure It costs $49 annually.
    figure It costs $49/user/yr.
    figure The annual price is $49.
    figure It costs £49.
    figure It costs 49 euros.
    figure It costs CA$49.
    figure It costs $49 AUD.
    figure It costs 49 cents.
    figure It costs $4.90.
    figure It costs $49k.
    figure It costs $50 a month.
    figure It costs over $50 a month.
    figure It costs about $47.
    figure It costs $1,200.
    figure It costs $15.
    figure It includes 49 projects.
    figure It includes 1,200 build hours.
    figure It saves 15 percentage points.
    figure It saves 1.5%.
    figure It costs $588 a year.
Norvane raised $4.5 million and is valued at €1.2bn. It serves 2.5 lakh people.
    + Norvane raised $4.5m.
    + Norvane raised 4.5 million dollars.
    + Norvane raised four and a half million dollars.
    + Norvane raised four point five million US dollars.
    + Norvane raised $4,500K.
    + Norvane raised more than $4 million.
    + It is valued at EUR 1,200 million.
    + It is valued at 1.2 billion euros.
    + It serves 250,000 people.
    + It serves a quarter of a million people.
    figure Norvane raised $45 million.
    figure Norvane raised $4.5.
    figure Norvane raised $4.5B.
    figure Norvane raised $5 million.
    figure Norvane raised nearly $4 million.
    figure Norvane raised $450,000.
    figure Norvane has 4.5 million users.
    figure It is valued at $1.2bn.
    figure It serves half a million people.
    figure It serves a million people.
""",
    "units": """
Median latency is 1.5 s and the link carries 10 Gbps. A node has 64 GiB of memory and a 2 TB disk.
    + Latency is 1500 ms.
    + Latency is 1,500 milliseconds.
    + Latency is one and a half seconds.
    + The link carries 10 Gbit/s.
    + The link carries 10 gigabits per second.
    + The link carries 1.25 GB/s.
    + The disk holds 2,000 GB.
    + The disk holds two terabytes.
    + Memory is 65,536 MiB.
    figure Latency is 15 s.
    figure Latency is 1,500 s.
    figure Latency is 1.5 ms.
    figure Latency is 1.5 minutes.
    figure The link carries 10 GB/s.
    figure The link carries 10 Mbps.
    figure A node has 64 GB.
    figure A node has 64 Gb.
    figure The disk is 2 TiB.
    figure The disk is 2 Tb.
The route is 100 km long, the load is 3 tonnes and the cabin stays at 20 °C. The plant makes 50 MW.
    + The route is 62 miles long.
    + The 100-kilometre route is long.
    + The load is 3,000 kg.
    + The cabin stays at 68°F.
    + The plant makes 50 megawatts.
    figure The route is 100 miles long.
    figure The route is 100 m long.
    figure The load is 3 kg.
    figure The cabin stays at 20 °F.
    figure The plant makes 50 MWh.
    figure The plant makes 50 GW.
The trial lasts 14 days, logs are kept for a year, and the limit of 1048576 bytes allows 600 requests per minute.
    + The two-week trial is short.
    + It has a 14-day trial.
    + Logs are kept for 12 months.
    + Logs are kept for 365 days.
    + The limit is 1 MB.
    + The limit is 1 MiB.
    + It allows 600 requests a minute.
    figure It has a 14-week trial.
    figure It has a 30-day trial.
    figure Logs are kept for two years.
    figure Logs are kept for one month.
    figure It allows 600 requests per second.
    figure It allows 600 req/s.
""",
    "signs and shares": """
Margin was -3.2%, churn fell 5%, and the rate rose 2 percentage points. Uptime is 99.95%.
    + Margin was −3.2 percent.
    + Margin was minus 3.2%.
    + It made a loss of 3.2%.
    + Churn changed by -5%.
    + The rate rose 200 basis points.
    + The rate rose 2pp.
    figure Margin was 3.2%.
    figure Margin was +3.2%.
    figure The rate rose 2%.
    figure Uptime is 99.99%.
    figure Uptime is 99.5%.
    figure Uptime is 100%.
    figure Uptime is about 99.99%.
Some 75% of teams renew, one in five upgrades, and a third of them pay yearly.
    + Three-quarters of teams renew.
    + Three out of four teams renew.
    + 3/4 of teams renew.
    + 20% upgrade.
    + A fifth of teams upgrade.
    + 33% pay yearly.
    figure Two-thirds of teams renew.
    figure Half of the teams renew.
    figure Nine out of ten teams renew.
    figure One in ten upgrades.
    figure A quarter of them pay yearly.
""",
    "ranges and rounding": """
Setup takes 10–20 minutes and deals run from $4 to $6 million. It has 1,243 customers.
    + Setup takes between 10 and 20 minutes.
    + Setup takes ten to twenty minutes.
    + Setup takes 10-20 min.
    + Deals are $4–6M.
    + Deals start at $4 million.
    + It has over 1,200 customers.
    + It has 1,200+ customers.
    + It has more than a thousand customers.
    + It has roughly 1,250 customers.
    + It has ~1.2k customers.
    + It has fewer than 1,300 customers.
    figure Setup takes 10–30 minutes.
    figure Setup takes 5 to 20 minutes.
    figure Setup takes 10–20 hours.
    figure Setup takes 15 minutes.
    figure Deals are $4–6 billion.
    figure It has 1,200 customers.
    figure It has nearly 1,200 customers.
    figure It has over 1,300 customers.
    figure It has under 1,200 customers.
    figure It has about 2,000 customers.
    figure It has up to 1,300 customers.
    figure It has 1,234 customers.
""",
    "counts, ranks and multiples": """
Norvane has seven engineers and twelve offices. It is the second largest vendor, and its store is 3x faster.
    + It has a dozen offices.
    + It is the 2nd largest vendor.
    + Its store is three times faster.
    + It gives a threefold speed-up.
    + It is one of the largest vendors.
    + First, it is a third-party vendor.
    + It has two strengths: speed and size.
    figure It has eight engineers.
    figure It has one engineer.
    figure It has two developers.
    figure It has seventeen engineers.
    figure It has seventy engineers.
    figure It has two dozen offices.
    figure It works in five countries.
    figure It is the third largest vendor.
    figure It is the 4th largest vendor.
    figure Its store is 30x faster.
    figure Its store is twice as fast.
    figure Its store is 3% faster.
    figure Its store is seven times faster.
    figure Its speed doubled.
    figure It halved its prices.
It stores data in S3, runs GPT-4 on H100 cards and reports p99 latency under Section 230.
    + Data goes to S3.
    + It runs GPT 4.
    + It reports 99th percentile latency.
    figure It reports p95 latency.
    figure It reports 95th percentile latency.
    figure It runs GPT-5.
    figure It runs on H200 cards.
    figure It has 3 stores.
    figure It has 100 cards.
    figure It reports under Section 203.
""",
    "dates": """
The deal closed on March 3, 2024 at 14:30, after talks in the third quarter of 2023.
    + It closed on 2024-03-03.
    + It closed on the 3rd of March, 2024.
    + It closed on Mar. 3, 2024.
    + It closed on 03/03/2024.
    + It closed on 3.3.2024.
    + It closed on March 3rd.
    + It closed in March 2024.
    + It closed in Q1 2024.
    + It closed in the first half of 2024.
    + It closed in the 2020s.
    + It closed at 2:30 pm.
    + Talks took place in Q3 2023.
    date It closed on March 3, 2023.
    date It closed on May 3, 2024.
    date It closed on 2024-03-13.
    date It closed on 30 March.
    date It closed in April 2024.
    date It closed in April.
    date It closed in 2025.
    date It closed in the 1990s.
    date It closed in Q2 2024.
    date Talks took place in Q3 2024.
    date Talks took place in August 2023.
    figure It closed at 2:30 am.
    figure It bought 3 firms.
Norvane was founded in June 2019 and grew through 2020–21. Its summit ran 4–6 May 2022.
    + It was founded in 2019.
    + It grew in 2021.
    + The summit opened on May 4, 2022.
    + The summit ran May 4-6, 2022.
    date It was founded on June 5, 2019.
    date It was founded in June 2020.
    date It grew through 2020–23.
    date The summit ran 4–7 May 2022.
The outage began on Tuesday, March 5, 2024.
    date The outage began on March 4, 2024.
    date The outage began on February 27, 2024.
""",
    "versions": """
Release 2.10.3 needs Python 3.10 and drops TLS 1.2. The next one is v3.0.0-rc1.
    + v2.10.3 is out.
    + Version 2.10 is out.
    + The 2.10 series is out.
    + The 2.x line is out.
    + It needs Python 3.
    + Version 3.0.0-rc1 is next.
    version Version 2.1 is out.
    version Version 2.1.3 is out.
    version 2.10.30 is out.
    version Version 2.10.3.1 is out.
    version It needs Python 3.1.
    version It needs Python 3.11.
    version It needs Python 3.10.2.
    version It drops TLS 1.3.
    version Version 3.0.0-rc2 is next.
    version Version 4 is next.
""",
    "tables": """
Plan: Team | Price (USD): 49 | Revenue ($m): 4.5 | Latency ms: 18,4 | Seats: 25 | Growth %: 12
    + Team costs $49.
    + Revenue is $4.5 million.
    + Revenue is $4,500,000.
    + Latency is 18.4 ms.
    + It has 25 seats.
    + Growth is 12 percent.
    + 49
    figure Team costs €49.
    figure Revenue is $4.5 billion.
    figure Revenue is $4.50.
    figure Latency is 184 ms.
    figure Latency is 18.4 s.
    figure Growth is 49%.
    figure Team costs $25.
    figure Growth is 25%.
Tier: Pro | Monthly price: $20 | Storage (GB): 500 | Sales (£000): 350 | Launched: 2021
    + Pro is $20 a month.
    + Pro has 0.5 TB.
    + Sales were £350,000.
    + Pro launched in 2021.
    figure Pro is $20 a year.
    figure Pro has 500 MB.
    figure Sales were £350 million.
Metric: Latency | Value: 18 | Unit: ms
    + Latency is 18 milliseconds.
    figure Latency is 18 seconds.
Item: Revenue (in millions of USD) | 2023: 410 | 2024: 520
    + Revenue was $520 million in 2024.
    figure Revenue was $520 billion in 2024.
""",
    "languages": """
Der Tarif kostet 1.234,50 € pro Monat. Die Firma hat sieben Ingenieure und 1.500 Kunden, und der Umsatz stieg am 3. März 2024 auf 4,5 Mio. Euro. Die Antwort kommt in 2,5 Sekunden.
    + The plan costs €1,234.50 a month.
    + It has 7 engineers and 1,500 customers.
    + Revenue reached €4.5 million on March 3, 2024.
    + It answers in 2.5 seconds.
    figure The plan costs €1,234.50 a year.
    figure It has 1.5 customers.
    figure Revenue reached €45 million.
    figure Revenue reached €4.5 billion.
    figure It answers in 25 seconds.
    date Revenue rose on May 3, 2024.
La société a levé 2,3 milliards d'euros et compte 12 500 clients depuis le 1er février 2023.
    + It raised €2.3 billion and has had 12,500 customers since February 1, 2023.
    figure It raised €2.3 million.
    figure It has 500 customers.
売上高は1億2000万円で、2024年3月3日に発表された。社員は七人、利用者は3.5万人です。
    + Sales were ¥120 million, announced on 3 March 2024.
    + It has seven staff and 35,000 users.
    figure Sales were ¥12 million.
    figure It has 3,500 users.
It has 1,500 customers.
    figure It has 1.5 customers.
    figure It has 15 customers.
""",
    "quotations": """
She said: "We don't ship on Fridays — it's too risky, and the team's e-mail rule is final." The report "State of Queues" calls it "stable".
    + She said “we don’t ship on Fridays”.
    + She said "We don't ship on Fridays - it's too risky."
    + She said "We don't ship … it's too risky".
    + She said "[w]e don't ship [...] the team's email rule is final".
    + She called it 'too risky'.
    + The teams' and users' rule isn't new.
    quotation She said "We never ship on Fridays".
    quotation She said "We ship on Fridays".
    quotation She said "it's too risky … We don't ship".
    quotation She called it 'far too risky'.
    quotation She called it «reckless».
    quotation The report calls it "unstable".
    quotation The report calls it "table".
    quotation The report "State of Streams" is out.
    quotation She said "Move Fast".
""",
    "addresses and placeholders": """
See https://docs.example.com/v2/limits#size or write to help@example.com. Arrays start at items[0].
    + See http://docs.example.com/v2/limits/.
    + See (docs.example.com/v2/limits).
    + The docs are on docs.example.com.
    + Write to help@example.com.
    + The first is items[0].
    url See https://docs.example.com/v3/limits.
    url See https://docs.example.org/v2/limits.
    url See https://docs.example.com/v2.
    url See www.example.net.
    url See [the docs](https://example.com/docs).
    url Write to sales@example.com.
    placeholder The limit is TBD.
    placeholder The limit is high [citation needed].
    placeholder The limit is high [1].
    placeholder The limit is high [P3].
    placeholder Lorem ipsum dolor sit amet.
    placeholder It grew XX% last time.
    placeholder It costs $X.
    placeholder The limit is [insert figure].
    placeholder The limit is {{limit}}.
    placeholder [Company Name] sets the limit.
""",
}


class Case(NamedTuple):
    kind: str
    source: str
    claim: str
    rule: str
    """Empty for a faithful claim."""


def _cases():
    for kind, lines in KINDS.items():
        source = ""
        for line in lines.strip().splitlines():
            if line.startswith(" "):
                rule, claim = line.split(maxsplit=1)
                yield Case(kind, source, claim, rule.strip("+"))
            else:
                source = line


CASES = list(_cases())
