# Claims for `copydesk doctor --judge`, by kind of error. They are model-written and model-labelled, and
# every name is invented. A false claim uses only figures that its source has, so the rules cannot catch it.
a wrong row:
  - source: "Harrowgate Mail plans. Starter: $12 a month, 3 mailboxes. Studio: $29 a month, 10 mailboxes. Agency: $74 a month, 40 mailboxes."
    right: For $29 a month, Harrowgate Mail's Studio plan gives you 10 mailboxes.
    wrong: For $29 a month, Harrowgate Mail's Studio plan gives you 40 mailboxes.
  - source: "Pellam Foods, net sales in millions. Bakery: $412 in 2031, $388 in 2030. Dairy: $356 in 2031, $371 in 2030. Frozen: $205 in 2031, $174 in 2030."
    right: Pellam Foods' dairy sales came to $356 million in 2031.
    wrong: Pellam Foods' dairy sales came to $371 million in 2031.
  - source: "Trial results. Placebo: headache 6%, nausea 4%. Low dose: headache 9%, nausea 7%. High dose: headache 11%, nausea 18%."
    right: Nausea affected 7% of the patients on the low dose.
    wrong: Nausea affected 9% of the patients on the low dose.
  - source: "Tindle Cache latency. Reads: median 2 ms, 99th percentile 14 ms. Writes: median 5 ms, 99th percentile 31 ms."
    right: The median write to Tindle Cache takes 5 ms.
    wrong: The median write to Tindle Cache takes 2 ms.
  - source: "Ferry fares from Oskby. To Varne: adult €18, child €9, bicycle €4. To Lille Holm: adult €26, child €13, bicycle €6."
    right: A child's ticket from Oskby to Lille Holm is €13.
    wrong: A child's ticket from Oskby to Lille Holm is €9.
  - source: "Corvane support targets. Outage: first reply in 1 hour, fix in 8 hours. Degraded service: first reply in 4 hours, fix in 24 hours."
    right: Corvane aims to fix an outage in 8 hours.
    wrong: Corvane aims to fix an outage in 4 hours.
a lost condition:
  - source: Brindle Sync costs $8 per user per month when billed annually. Billed monthly, it costs $11 per user.
    right: On an annual contract, Brindle Sync comes to $8 per user per month.
    wrong: Brindle Sync can be had month to month for $8 per user.
  - source: Marlowe Queue loses no acknowledged message, provided that replication is turned on. New clusters start with replication off.
    right: With replication turned on, Marlowe Queue keeps every message that it has acknowledged.
    wrong: Marlowe Queue keeps every message that it has acknowledged.
  - source: The tenant can end the lease on 60 days' notice, but only once the first year has passed.
    right: After the first year, the tenant can leave by giving 60 days' notice.
    wrong: The tenant is free to leave by giving 60 days' notice.
  - source: Among patients over 65, velotrane cut hospital admissions by 22%. No effect was seen in younger patients, who were most of the trial.
    right: Velotrane reduced admissions by 22% in patients older than 65.
    wrong: Velotrane reduced admissions by 22% among the trial's patients.
  - source: Excluding the sale of its shipping unit, Norrow Group's profit fell 3%. With the sale, profit rose 41%.
    right: Norrow Group's profit rose 41%, counting the sale of its shipping unit.
    wrong: Norrow Group's ongoing business raised its profit by 41%.
  - source: Fenwick Books ships orders over $35 free of charge within the mainland. Deliveries to the islands always cost $9.
    right: A mainland order of more than $35 from Fenwick Books ships free.
    wrong: Any order of more than $35 from Fenwick Books ships free.
“may” as “will”:
  - source: Aldery Energy said that it may close its Tarn Valley plant next year if gas prices stay high.
    right: Aldery Energy has said that high gas prices could lead it to close the Tarn Valley plant.
    wrong: Aldery Energy has said that it will close the Tarn Valley plant next year.
  - source: We are exploring single sign-on for Quarrel Notes. Nothing on this roadmap is a commitment.
    right: Single sign-on is under consideration for Quarrel Notes.
    wrong: Single sign-on is coming to Quarrel Notes.
  - source: The authors write that their survey suggests a link between night shifts and migraine, and that it cannot establish a cause.
    right: The survey points to an association between night shifts and migraine.
    wrong: The survey shows that night shifts bring on migraine.
  - source: The regulator can impose a fine of up to 4% of turnover for a late filing. It often issues a warning instead.
    right: A late filing risks a fine of as much as 4% of turnover.
    wrong: A late filing results in a fine of 4% of turnover.
  - source: Turning on compression in Sorrel DB might reduce storage, depending on the data. Images and video rarely shrink.
    right: Whether compression saves storage in Sorrel DB depends on the data.
    wrong: Turning on compression in Sorrel DB will reduce your storage.
  - source: Hallam Rail hopes to open the coastal line in 2034, subject to funding that has not yet been approved.
    right: Hallam Rail is aiming to open the coastal line in 2034.
    wrong: Hallam Rail's coastal line opens in 2034.
a swapped subject:
  - source: In March, Dunmore Labs agreed to be acquired by Kestin Medical for $240 million.
    right: Kestin Medical agreed to buy Dunmore Labs for $240 million.
    wrong: Dunmore Labs agreed to buy Kestin Medical for $240 million.
  - source: Both Wexley and Ambrook encrypt data in transit. Only the latter also encrypts its backups.
    right: Ambrook encrypts its backups.
    wrong: Wexley encrypts its backups.
  - source: The supplier bears the cost of returning faulty goods, and the buyer that of insuring them while in storage.
    right: Returning faulty goods is at the supplier's expense.
    wrong: Insuring the stored goods is at the supplier's expense.
  - source: Ostrel's chief executive dismissed the report, in which the auditor had called the company's controls inadequate.
    right: The auditor described Ostrel's controls as inadequate.
    wrong: The chief executive described Ostrel's controls as inadequate.
  - source: Lumen Relay is the open-source core of Lumen Cloud. The hosted product adds an audit log, which the core lacks.
    right: Lumen Cloud comes with an audit log.
    wrong: Lumen Relay comes with an audit log.
  - source: Eastmere overtook Calder as the region's busiest port last year, though Calder still handles more grain.
    right: Calder handles more grain than Eastmere.
    wrong: Eastmere handles more grain than Calder.
a stale version:
  - source: "Pinnet release notes. 5.0, the latest: the default timeout is raised to 90 seconds. 4.2: the default timeout is 30 seconds."
    right: Pinnet's timeout now defaults to 90 seconds.
    wrong: Pinnet's timeout defaults to 30 seconds.
  - source: "Tallow Host offers a free tier for hobby projects. Update: the free tier was withdrawn in June, and all accounts are now paid."
    right: Tallow Host used to have a free tier.
    wrong: Tallow Host has a free tier for hobby projects.
  - source: Garrow Steel first reported a profit of $58 million for the year. It has since restated that figure as $44 million.
    right: Garrow Steel's profit for the year, as restated, was $44 million.
    wrong: Garrow Steel made a profit of $58 million for the year.
  - source: "Mossgate changelog, newest first. 3.1: the bundled scheduler is removed, so use cron. 2.4: adds a bundled scheduler."
    right: Mossgate no longer bundles a scheduler.
    wrong: Mossgate ships with its own scheduler.
  - source: Section 4 gave applicants 28 days to appeal. The amendment that is now in force replaced that period with 14 days.
    right: Applicants have 14 days in which to appeal.
    wrong: Applicants have 28 days in which to appeal.
  - source: "Known issue in Verrin 7: exports drop accented letters. Status: fixed in Verrin 8, the current release."
    right: Verrin 7 lost accented letters on export.
    wrong: Verrin's current release loses accented letters on export.
