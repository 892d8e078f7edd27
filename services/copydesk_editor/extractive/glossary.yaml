# With no model to suggest search words, these stand in. A key's words are used when a dimension has that key.
availability: [availability, failover, uptime, outage, replica, fault tolerant, SLA]
cluster: [cluster, node, replication, leader, quorum, majority, failover, peer, Raft, elected, fault tolerant]
compliance: [compliance, certified, SOC 2, ISO 27001, GDPR, HIPAA, audit]
cost: &price [price, cost, per month, per year, plan, free, billed, fee, subscription]
delivery: [at least once, at most once, exactly once, guarantee, redelivered, semantics, lost]
durability: [durable, persist, disk, fsync, flush, replicated, data loss, data safety, survive]
integration: [integration, connector, API, SDK, client library, plugin, webhook]
latency: [latency, milliseconds, response time, p99]
licence: &licence [licence, license, open source, proprietary]
license: *licence
monitoring: [monitoring, metrics, alert, dashboard, Prometheus]
operations: [operate, upgrade, monitoring, deploy, backup, maintenance, managed, install]
ordering: [order, ordered, sequence, FIFO]
performance: [performance, throughput, latency, per second, benchmark]
price: *price
reliability: [reliable, failure, recover, retry, outage, uptime]
retention: [retention, retained, expire, days, deleted, maximum age]
scalability: &scale [scale, horizontally, partition, shard, capacity, throughput]
scaling: *scale
security: [security, authentication, authorization, TLS, encryption, access control, permission, credentials]
support: [support, response time, SLA, business hours]
throughput: [throughput, per second, benchmark]
