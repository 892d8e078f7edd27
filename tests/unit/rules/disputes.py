"""Invented pairs of a claim and another source's passage. Model-written and model-labelled.

A line that starts with `!` conflicts with the claim above it, and one that starts with `=` does not.
Text before `::` is the source's title, with any headings after ` > `.
"""

import hashlib
from datetime import UTC, datetime
from typing import NamedTuple

from copydesk.contracts.sources import Excerpt, Passage, Source

SUBJECTS = ("Norvane", "Quillon")

PAIRS = """
Norvane pricing :: Norvane's Team plan costs $49 per month.
    ! Review :: The Norvane Team plan is priced at $59 a month.
    ! Norvane review :: You pay $55 per month for the Team tier.
    ! Price list :: Vendor: Norvane | Plan: Team | Price (USD/month): 59 | Seats: 10
    ! Norvane FAQ > Team :: It costs $39 monthly.
    ! Buyer's guide :: Norvane charges $19 a month for Starter and $69 a month for Team.
    = Review :: The Norvane Team plan is priced at 49 dollars a month.
    = Review :: The Norvane Team plan costs about $50 a month.
    = Review :: Norvane's Business plan costs $99 per month.
    = Review :: Norvane's Team Plus plan costs $79 per month.
    = Review :: Norvane's Team plan costs $490 per year.
    = Review :: Norvane's Team plan costs $41 per month, billed annually.
    = Review :: Norvane's Team plan costs €45 per month.
    = Review :: In 2019 Norvane's Team plan cost $29 per month.
    = Review :: Norvane's Team plan previously cost $39 per month.
    = Review :: Extra storage on Norvane's Team plan costs $5 per month.
    = Quillon pricing :: The Team plan costs $59 per month.
    = Price list :: Vendor: Quillon | Plan: Team | Price (USD/month): 59
    = Price list :: Vendor: Norvane | Plan: Enterprise | Price (USD/month): 199
    = Buyer's guide :: Norvane charges $19 a month for Starter and $49 a month for Team.
Norvane pricing :: Plan: Pro | Price: $20 per user per month | Storage: 100 GB
    ! Norvane review :: The Pro plan costs $25 per user per month.
    ! Norvane help :: Pro includes 250 GB of storage.
    = Norvane help :: Pro includes 16 GB of memory.
    = Norvane help :: The Pro plan costs $45 per workspace per month.
Press release :: Norvane has 120 employees.
    ! Profile :: Norvane employs 85 people.
    ! About Norvane :: We have a staff of 200.
    ! Vendors :: Company: Norvane | Headcount: 95 | Founded: 2015
    = Profile :: Norvane has 300 customers.
    = Profile :: Norvane has 40 engineers.
    = Profile :: Norvane has 30 employees in Berlin.
    = Profile :: Norvane has more than 100 employees.
    = Profile :: Norvane has 100 to 150 employees.
    = Profile :: Quillon has 85 employees.
    = Profile :: Norvane expects to have 200 employees.
Press release :: Norvane was founded in 2015.
    ! Profile :: Established in 2017, Norvane sells queues.
    ! Vendors :: Company: Norvane | Headcount: 95 | Founded: 2014
    = Profile :: Norvane was founded in March 2015.
    = Profile :: Norvane was acquired in 2021.
    = Profile :: Quillon was founded in 2012.
Press release :: Norvane raised $4.5 million in its Series A on March 3, 2024.
    ! News :: Norvane secured $6 million in Series A funding, according to Reuters.
    ! News :: Norvane raised $4.5M in a Series A on 12 April 2024.
    = News :: Norvane raised $20 million in its Series B.
    = News :: Norvane raised $1 million in 2021.
    = News :: Norvane was valued at $40 million in its Series A.
Annual report :: Norvane's revenue was $52 million in 2023.
    ! News :: Norvane reported 2023 sales of $47 million.
    ! Figures :: Company: Norvane | Year: 2023 | Revenue ($m): 61
    = News :: Norvane's revenue was $38 million in 2022.
    = News :: Norvane's revenue was $14 million in Q4 2023.
    = News :: Norvane's revenue was $52.3 million in 2023.
    = News :: Norvane's profit was $5 million in 2023.
    = News :: Norvane's recurring revenue was $45 million in 2023.
    = Norvane report 2021 :: Revenue was $25 million.
Norvane press release :: Median latency is 18 ms.
    ! Norvane engineering blog :: We measured a median latency of 45 milliseconds.
    ! Norvane benchmarks :: Metric: median latency | Value: 0.2 s
    = Norvane engineering blog :: Median latency is 18.4 ms.
    = Norvane engineering blog :: The p99 latency is 120 ms.
    = Norvane engineering blog :: Average latency is 25 ms.
    = Quillon engineering blog :: Median latency is 45 ms.
Norvane docs :: The maximum message size is 1 MB.
    ! Norvane FAQ :: Messages are limited to 8 MB.
    ! Norvane FAQ :: A message can be up to 512 KB.
    = Norvane FAQ :: The maximum message size is 1,024 KB.
    = Norvane FAQ :: The maximum header size is 64 KB.
    = Norvane FAQ :: The default message size is 64 KB.
    = Norvane FAQ :: For example, set the maximum message size to 8 MB.
Norvane docs :: Norvane keeps logs for 30 days.
    ! Norvane security :: Logs are retained for 90 days.
    ! Comparison :: Product: Norvane | Log retention: 2 weeks
    = Norvane security :: Backups are retained for 90 days.
    = Norvane security :: Logs are retained for one month.
Norvane docs :: Norvane guarantees 99.99% uptime.
    ! Contract :: Norvane's availability SLA is 99.9%.
    = Contract :: Norvane offers a 15% discount.
Norvane docs :: Norvane 2.10 handles 50,000 messages per second.
    ! Benchmarks :: Norvane 2.10 sustained 32,000 messages a second.
    = Benchmarks :: Norvane 2.9 handles 32,000 messages per second.
    = Benchmarks :: Norvane 2.10 handles 3 million messages per minute.
Norvane docs :: The free trial lasts 14 days.
    ! Norvane review :: There is a 30-day free trial.
    = Norvane review :: Refunds are given for 30 days.
Norvane docs :: The Team plan includes 1,200 build minutes.
    ! Norvane review :: Team comes with 2,000 build minutes.
    = Norvane review :: The Team plan includes 500 test minutes.
Press release :: The press release says Norvane has 120 employees, while its filing lists 85 employees.
    = Filing :: Norvane has 85 employees.
City guide :: The Halden Bridge opened on 4 May 1998.
    ! History :: The Halden Bridge was inaugurated on June 9, 1998.
    = History :: The Ostvik Bridge opened on June 9, 1998.
City guide :: The Halden Bridge is 1.2 km long.
    ! History :: The Halden Bridge has a length of 1,450 metres.
    = History :: The Halden Bridge is 65 metres tall.
"""

MORE_PAIRS = """
Quillon launch post :: Quillon's Starter tier is $12 per seat per month.
    ! Top tools of the year :: Quillon starts at $15 per seat per month on the Starter tier.
    ! Quillon pricing > Plans :: Tier: Starter | Monthly price per seat: $10 | Projects: 3
    = Quillon pricing > Plans :: Tier: Growth | Monthly price per seat: $30 | Projects: 30
Quillon launch post :: Quillon serves 4,000 customers.
    ! Interview :: The chief executive said that Quillon now has 2,500 customers.
    ! Quillon annual report :: The company ended the year with 3,100 customers.
    = Interview :: Quillon has 90 enterprise customers.
    = Interview :: Quillon added 600 customers.
Quillon launch post :: Quillon cut cloud costs by 40%.
    ! Quillon engineering blog :: The migration reduced our cloud costs by 12 percent.
    = Quillon engineering blog :: The migration reduced build times by 12 percent.
Quillon launch post :: Quillon's p99 latency is 20 ms.
    ! Quillon engineering blog :: In production, p99 latency is 180 ms.
    ! Benchmark :: System: Quillon | p99 latency (ms): 95 | p50 latency (ms): 20
    = Benchmark :: System: Norvane | p99 latency (ms): 95 | p50 latency (ms): 12
Quillon docs :: Each Quillon node stores up to 64 GB.
    ! Quillon FAQ :: A single node can hold at most 32 GB.
    ! Quillon limits :: Limit: Storage per node | Value: 128 GB
    = Quillon FAQ :: Each cluster stores up to 2 TB.
Quillon docs :: The API rate limit is 600 requests per minute.
    ! Quillon FAQ :: Clients may send 1,000 API requests per minute.
    = Quillon FAQ :: The webhook rate limit is 100 requests per minute.
Quillon docs :: The default session timeout is 30 seconds.
    ! Quillon settings :: Setting: session_timeout | Default: 45 s
    ! Quillon FAQ :: By default, the session timeout is one minute.
    = Quillon settings :: Setting: connect_timeout | Default: 5 s
Quillon launch post :: Quillon has seven engineers.
    ! Job post :: Join Quillon's team of twelve engineers.
    ! Profile :: Quillon employs nine engineers and two designers.
    = Profile :: Quillon is hiring three engineers.
Quillon launch post :: Quillon operates in 14 countries.
    ! Profile :: Quillon is available in 22 countries.
    = Profile :: Quillon supports 22 languages.
Market study :: The market for message brokers grew 18% in 2024.
    ! Analyst note :: In 2024 the message broker market rose by 11%.
    = Analyst note :: In 2023 the message broker market rose by 11%.
    = Analyst note :: In 2024 the database market rose by 11%.
Deal news :: Norvane acquired Tessel for $80 million.
    ! Filing :: Norvane bought Tessel for $65 million in cash.
    = Filing :: Norvane bought Brindle for $65 million.
Quillon launch post :: Quillon 3.0 was released on 2 February 2024.
    ! Changelog :: Product: Quillon | Version: 3.0 | Released: 2024-02-20
    ! News :: Quillon launched version 3.0 on March 1, 2024.
    = News :: Quillon 3.1 was released on 5 June 2024.
Trial report :: The trial enrolled 1,240 patients.
    ! Registry :: A total of 1,180 patients were enrolled in the trial.
    = Registry :: In the trial, 37 patients withdrew.
Quillon launch post :: The Quillon battery lasts 18 hours.
    ! Review :: In our tests the Quillon's battery lasted 11 hours.
    = Review :: The Quillon battery charges in 2 hours.
Quillon launch post :: Annual billing saves 20%.
    ! Quillon pricing :: Paying yearly gives a 15% discount.
    = Quillon pricing :: Students get a 50% discount.
"""

UNSEEN_PAIRS = """
Norvane site :: Norvane's Enterprise plan costs $999 a month.
    ! Reseller quote :: Norvane Enterprise is listed at $1,200 per month.
    ! Vendor table :: Product: Norvane | Edition: Enterprise | Cost per month ($): 850
    = Reseller quote :: Norvane Enterprise onboarding costs $5,000.
Norvane site :: Norvane processes 2 million events per second.
    ! Norvane engineering blog :: Our cluster handles 400,000 events per second.
    ! Independent test :: Norvane managed only 750k events per second in our benchmark.
    = Independent test :: Quillon processes 750k events per second.
Norvane site :: Norvane has offices in 6 cities.
    ! Careers at Norvane :: We have offices in four cities.
    = Careers at Norvane :: We have customers in 40 cities.
Norvane filing :: Norvane's gross margin was 71% in 2024.
    ! Analyst note :: For 2024, Norvane posted a gross margin of 64%.
    ! Analyst table :: Company: Norvane | Fiscal year: 2024 | Gross margin (%): 68
    = Analyst note :: For 2024, Norvane posted a net margin of 9%.
Norvane site :: The free plan includes 5 GB of storage.
    ! Norvane help centre :: Free accounts get 2 GB of storage.
    ! Norvane plans :: Plan: Free | Storage: 10 GB | Users: 3
    = Norvane plans :: Plan: Pro | Storage: 100 GB | Users: 30
Norvane site :: Support responds within 4 hours.
    ! Norvane terms :: The support response time is 24 hours.
    = Norvane terms :: Support is open for 12 hours.
Norvane site :: Norvane was valued at $1.2 billion.
    ! Business daily :: Norvane's valuation is $900 million, people close to it said.
    = Business daily :: Norvane's debt is $900 million.
Norvane site :: Norvane's model reaches 94% accuracy.
    ! Norvane paper :: The model's accuracy is 81%.
    = Norvane paper :: The model's recall is 81%.
Norvane site :: Support for Norvane Classic ends on 30 June 2026.
    ! Partner notice :: Norvane Classic support will end on December 31, 2026.
    = Partner notice :: Support for Norvane Edge ends on December 31, 2026.
Norvane site :: Norvane deployed the assistant to 30,000 employees.
    ! Norvane engineering blog :: The assistant is deployed to 1,200 employees.
    = Norvane engineering blog :: We trained 1,200 employees.
Atlas :: Halden has a population of 31,000.
    ! Census :: Town: Halden | Population: 28,400
    ! Travel guide :: Some 45,000 residents live in Halden.
    = Census :: Town: Ostvik | Population: 28,400
Norvane docs :: A stream can have at most 5 replicas.
    ! Norvane FAQ :: The maximum number of replicas for a stream is 7.
    = Norvane FAQ :: A stream can have at most 100 consumers.
Norvane site :: Setup takes 10 minutes.
    ! Norvane review :: Setup took us 3 hours.
    = Norvane review :: Migration took us 3 hours.
Norvane site :: Norvane holds a 35% market share.
    ! Market study :: Norvane's share of the market is 22 percent.
    = Market study :: Norvane's share of the market in Asia is 9 percent.
Norvane site :: Norvane's data centre opened in 2019.
    ! Local news :: Norvane opened its data centre in 2021.
    = Local news :: Norvane opened its Paris office in 2021.
"""


class Pair(NamedTuple):
    cited: Excerpt
    other: Excerpt
    conflicts: bool

    @property
    def claim(self):
        return self.cited.passage.text


def excerpt(line, **source):
    heading, text = line.split(" :: ")
    title, _, locator = heading.partition(" > ")
    fields = {"sha256": hashlib.sha256(line.encode()).hexdigest(), "uri": "file.md", "title": title, **source}
    return Excerpt(
        id="1",
        passage=Passage(text=text, locator=locator, kind="row" if " | " in text else "prose"),
        source=Source(retrieved_at=datetime(2025, 1, 1, tzinfo=UTC), **fields),
    )


def pairs(lines):
    for line in lines.strip().splitlines():
        if not line.startswith(" "):
            cited = excerpt(line)
        else:
            mark, other = line.split(maxsplit=1)
            yield Pair(cited, excerpt(other), mark == "!")
