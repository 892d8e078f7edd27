verified: 検証済み：すべての記述は出典に裏付けられているか、担当者が承認しています。
quoted: "引用：この文章はプログラムで出典と照合したか、担当者が承認したものです。"
preview: "これはプレビューです。回答ではなく、最も近い箇所を示します。"
needs_review: 要確認：未解決の項目が解決するまで公開しないでください。
running: 未完了：実行中です。
paused: 未完了：実行は一時停止中です。
failed: 未完了：実行は失敗しました。
cancelled: 未完了：実行は中止されました。
no_evidence: 根拠なし：何も作成されていません。
no_model: このレポートの執筆と判定にモデルは使われていません。各文は出典からの引用で、文言はプログラムで照合しましたが、意味は判定していません。
not_all_quoted: "ただし、確認者が書いた、または承認した文言は例外で、引用符を付けていません。"
no_model_audit: これらの記述の判定にモデルは使われていません。数値、日付、引用、文言はプログラムで出典と照合しましたが、意味は判定していません。
local_judge: "一部の記述は小型のローカルモデルが判定しており、通常の判定モデルより信頼性が低くなります。その他はプログラムで出典と照合しました。"
judge_tested: "判定モデルを試すために混ぜた誤った主張：{}件を検出（全{}件）。"
judge_untested: "判定モデルは試験されていません。運用者が試験用の誤った主張を無効にしました。"
judge_untestable: "判定モデルは試験されていません。これらの出典からは誤った主張を作れませんでした。"
assumption: "本レポートの前提であり、出典によるものではありません：{}"
assumed: 仮定
overrode: "規則を上書き：{}"
quotation: 「{}」
as_of: "{} 時点"
published: "{} 公開"
updated: "更新 {}"
retrieved: "{} 取得"
copy: 転載
private: 非公開
untitled: 無題の文書
contents: 目次
open_items: 未解決の項目
gaps: 未回答の事項
searched: 検索語
unread: 読み取れなかった出典
in_part: 一部
worksheet: 計算表
worksheet_line: 計算
references: 参考文献
suggestions: 提案
decisions: 決定事項
about: このレポートについて
claims: 記述
sources: 出典
cited: "{1} 件中 {0} 件を引用"
copies: 転載 {} 件を除く
cost: 費用
run: 実行 {}、パイプライン {}
supported: 裏付けあり
accepted: 承認済み
unsupported: 裏付けなし
disputed: 出典間で相違
unchecked: 未確認
conflict: 矛盾
stale: 情報が古い
gap: 未回答
suggestion: 提案
critical: 致命的
major: 重大
minor: 軽微
fix: 修正案
hint: 文を選ぶと根拠が表示されます。
close: 閉じる
evidence: 根拠
checks: 合格した検査
by_rules: 数値、日付、引用をプログラムで根拠と照合しました。
by_exact: "プログラムが出典に同じ文または表のセルを見つけました。"
by_nli: "小型のローカルモデルが、出典から導けると判定しました。"
by_score: 文言と根拠の一致度を採点しました。
by_judge: 独立したモデルが意味を判定しました。
by_person: 担当者が自らの責任で承認しました。
not_judged: 意味は判定していません。
rests_on: 前提となる記述
calculation: 計算
changes: 変更点
since: 実行 {}（{}）との比較。
kept: 文面と判定が変わらない記述：{} 件。
nothing_changed: 変更はありません。
before: 変更前
now: 変更後
changed: 変更
added: 追加
removed: 削除
flagged: 要確認
new: 新規
vanished: 消失
advice: "筆者の助言："
advice_checked: "助言（根拠を確認済み）"
own_sites_only: "根拠はすべて調査対象自身のウェブサイトによるものです。独立した情報源による裏付けはありません。"
advice_notice: "助言と記した箇所は筆者自身の判断です。その根拠は確認済みですが、助言そのものは出典によるものではありません。"
did_accepted: "承認"
did_acknowledged: "確認済み"
did_dropped: "削除"
did_edited: "編集"
did_chose: "{} を採用し、{} を不採用"
did_sent_back: "差し戻し"
did_applied: "提案を適用"
did_dismissed: "却下"
guidance: "指示"
edit_cites: "引用箇所"
reason: "理由"
undone: "{} が取り消しました。"
dropped: "レビューで削除"
reviewers_word: "レビュー担当者の記述で、出典によるものではありません"
reviewers_reading: "レビュー担当者による出典の解釈"
