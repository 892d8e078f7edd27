verified: 已核实：每项陈述均有来源支持，或已由人工认可。
quoted: "摘引：这些文字已由程序与来源核对，或已由人工认可。"
preview: "这是预览，提供的是最接近的段落，而非答案。"
needs_review: 需要审核：待决事项解决之前请勿发布。
running: 未完成：仍在运行。
paused: 未完成：运行已暂停。
failed: 未完成：运行失败。
cancelled: 未完成：运行已取消。
no_evidence: 没有证据：未撰写任何内容。
no_model: 本报告未经任何模型撰写或评判。各句均引自来源，措辞已由程序核对，含义未经评判。
not_all_quoted: "审阅者撰写或认可的文字除外，这些文字不加引号。"
no_model_audit: 这些陈述未经任何模型评判。程序已将其数字、日期、引文和措辞与来源比对，含义未经评判。
local_judge: "部分陈述由本地小模型判定通过，其可靠性低于完整的评判模型。其余陈述由程序与来源比对。"
judge_tested: "为测试评判模型而混入的错误陈述：识别出 {} 条，共 {} 条。"
judge_untested: "评判模型未经测试：运营者关闭了用于测试的错误陈述。"
judge_untestable: "评判模型未经测试：无法根据这些来源构造错误陈述。"
assumption: "本报告的假设，并非出自任何来源：{}"
assumed: 假设
overrode: "已推翻规则：{}"
quotation: “{}”
as_of: 截至 {}
published: 发布于 {}
updated: "更新于 {}"
retrieved: 获取于 {}
copy: 转载
private: 非公开
untitled: 无标题文档
contents: 目录
open_items: 待决事项
gaps: 未解答的问题
searched: 已搜索
unread: 无法读取的来源
in_part: 部分
worksheet: 计算表
worksheet_line: 计算
references: 参考文献
suggestions: 建议
decisions: 决定
about: 关于本报告
claims: 陈述
sources: 来源
cited: 已读 {1} 个，引用 {0} 个
copies: 不含 {} 个转载
cost: 费用
run: 运行 {}，流程 {}
supported: 有依据
accepted: 已认可
unsupported: 无依据
disputed: 有争议
unchecked: 未核查
conflict: 冲突
stale: 已过时
gap: 未解答
suggestion: 建议
critical: 严重
major: 重要
minor: 轻微
fix: 修改建议
hint: 点选句子即可查看证据。
close: 关闭
evidence: 证据
checks: 已通过的检查
by_rules: 程序已将其数字、日期和引文与证据比对。
by_exact: "程序在来源中找到了相同的句子或单元格。"
by_nli: "本地小模型判定该陈述可由来源推出。"
by_score: 已对照证据为其措辞评分。
by_judge: 独立模型已评判其含义。
by_person: 已由人工认可并承担责任。
not_judged: 其含义未经评判。
rests_on: 依据
calculation: 计算
changes: 变更内容
since: 与运行 {}（{}）相比。
kept: 文字和结论均未改变的陈述：{} 项。
nothing_changed: 没有任何变化。
before: 之前
now: 现在
changed: 已更改
added: 已添加
removed: 已删除
flagged: 已标记
new: 新增
vanished: 已消失
advice: "作者建议："
advice_checked: "建议（其依据已核查）"
own_sites_only: "所有证据均来自研究对象自己的网站，没有独立来源加以证实。"
advice_notice: "标为建议的内容是作者本人的判断。其依据已经核查，建议本身并非出自任何来源。"
did_accepted: "已接受"
did_acknowledged: "已知悉"
did_dropped: "已删除"
did_edited: "已编辑"
did_chose: "采用 {}，不采用 {}"
did_sent_back: "已退回"
did_applied: "已采纳建议"
did_dismissed: "已驳回"
guidance: "指示"
edit_cites: "引用"
reason: "理由"
undone: "已由 {} 撤销。"
dropped: "审阅时已删除"
reviewers_word: "审阅者的陈述，并非出自来源"
reviewers_reading: "审阅者对来源的解读"
