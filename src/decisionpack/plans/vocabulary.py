"""The words by which plans mark what is open and what is settled, in the languages that they are written in."""

import re


def _words(spaced: str, unspaced: str = "") -> str:
    """Chinese, Japanese and Korean words need no boundary."""
    return rf"(?:(?<![^\W\u3040-\ud7ff])(?:{spaced})(?![^\W\u3040-\ud7ff])" + (f"|{unspaced})" if unspaced else ")")


def _pattern(spaced: str, unspaced: str = "") -> re.Pattern[str]:
    return re.compile(_words(spaced, unspaced), re.IGNORECASE)


MARKER = _words(
    r"needs?(?:[_-]|\s+)clarifications?|clarification[ _](?:needed|required)|to be clarified|"
    r"(?:necesita|requiere|pendiente de) (?:aclaraci[oó]n|clarificaci[oó]n)|por aclarar|"
    r"(?:precisa|necessita|requer)(?: de)? (?:esclarecimento|clarificaç[aã]o)|"
    r"[aà] (?:clarifier|préciser)|(?:besoin de|nécessite(?: une)?) clarification|clarification (?:requise|nécessaire)|"
    r"kl[aä]e?rung (?:erforderlich|nötig|notwendig|benötigt)|klärungsbedarf|zu klären|(?:benötigt|braucht) klärung|"
    r"da chiarire|(?:necessita|richiede) chiarimento|(?:требует(?:ся)?|нужно|необходимо) уточн\w+|потребує уточнення|"
    r"wymaga (?:wyjaśnienia|doprecyzowania)|cần làm rõ|perlu klarifikasi|açıklama gerekli",
    r"[需待]要?(?:澄清|釐清|厘清|明确|明確|确认|確認)|要(?:明確化|確認)|(?:明確化|確認)が必要|(?:명확화|확인|"
    r"설명) ?필요",
)
ANY_MARKER = re.compile(MARKER, re.IGNORECASE)
# A line that speaks about markers, instead of carrying one.
ABOUT_MARKERS = _pattern(
    r"markers?|mark(?:ed)? (?:with|as|all)|remain(?:s|ing)?|resol(?:ved|ving)|scan for|for each|if any|items require|"
    r"marqueurs?|marcador\w*|markierung\w*|маркер\w*|помет\w+|WARN|ERROR",
    r"标记|標記|マーカー|タグ|마커|표시|残って|剩余|剩餘",
)
TEMPLATE_QUESTION = re.compile(
    r"(?:the |your |a )?(?:specific |concrete )?(?:questions?|pregunta(?: específica)?|pergunta(?: específica)?|"
    r"question (?:précise|spécifique)|(?:spezifische |konkrete )?frage|(?:конкретный )?вопрос|"
    r"(?:具体|具體)的?(?:问题|問題)|具体的な質問|質問|问题|구체적인? ?질문|질문|reason|description|details?|"
    r"[.…]*)(?: here)?",
    re.IGNORECASE,
)

QUESTION_HEADING = _pattern(
    r"(?:open|outstanding|unresolved|unanswered|remaining|pending|blocking|clarif\w+)(?: \w+)? "
    r"(?:questions?|issues?|points?|items?|decisions?|clarifications?|topics?)|"
    r"questions? (?:for|to|needing|requiring|remaining|pending)|^questions$|unknowns|undecided|TBDs?|"
    r"to (?:be )?(?:decide|determine|resolve|confirm|clarif(?:y|ie))d?|(?:decisions?|clarifications?) (?:needed|"
    r"required|pending)|"
    r"offene (?:fragen|punkte|entscheidungen)|questions? (?:ouvertes?|en suspens|en attente)|points? (?:ouverts?|"
    r"à \w+)|"
    r"(?:preguntas|cuestiones|dudas|decisiones|puntos|temas) (?:abiert[ao]s|pendientes|sin resolver)|"
    r"(?:quest(?:ões|oes)|perguntas|dúvidas|pontos|decisões) (?:em aberto|abert[ao]s|pendentes)|pendências|"
    r"(?:domande|questioni) aperte|punti aperti|(?:открытые|нереш[её]нные) вопросы|відкриті питання|otwarte pytania|"
    r"open(?:staande)? vragen|öppna frågor|açık sorular|câu hỏi mở|pertanyaan terbuka",
    r"待(?:解决|解決|确认|確認|定|决|決|讨论|討論|澄清|釐清)|未(?:解决|解決|决|決|確定|确定|定事項)|"
    r"(?:开放|開放|遗留|遺留)[性式的]?(?:问题|問題)|オープン(?:クエスチョン|な?質問|な?課題|イシュー)|検討事項|"
    r"要確認|確認事項|"
    r"미(?:해결|결정?|정 ?사항|확정)|(?:열린|오픈|남은) ?(?:질문|이슈|문제)|결정 ?필요",
)
# Beside such a topic, only what reads as a question is one.
OTHER_TOPIC = _pattern(
    r"assumptions?|risks?|notes?|dependenc\w+|constraints?|next steps|future|trade-?offs|annahmen|risiken|risques|"
    r"hypothèses|riesgos|supuestos|riscos|premissas|риски|допущения",
    r"假设|假設|风险|風險|前提|リスク|가정|리스크|위험",
)
WITH_ANSWERS = re.compile(r"(?:\band\b|&|→|->|/|\+)\s*(?:their )?(?:decisions?|answers?|resolutions?)\b", re.IGNORECASE)

STILL_OPEN = _pattern(
    r"not (?:yet )?(?:addressed|decided|resolved|answered|settled|determined)|un(?:resolved|decided|answered)|"
    r"TB[DC]|pending|deferred|open|to be (?:decided|determined|confirmed|researched)|needs? (?:a )?(?:decision|input)|"
    r"under (?:review|discussion)|in progress|blocked|decide|offen|ungeklärt|ausstehend|ouverte?|en attente|à trancher|"
    r"pendientes?|abiert[ao]|por decidir|pendente|em aberto|abert[ao]|a definir|открыт\w*|решить|не решен\w*",
    r"未(?:解决|解決|定|决|決|確定|确定|回答)|待(?:定|确认|確認|讨论|討論|解决)|検討中|保留|미정|미해결|보류|검토 ?중",
)
SETTLED = _pattern(
    r"resolved|answered|decided|closed|settled|confirmed|clarified|done|fixed|agreed|geklärt|entschieden|erledigt|"
    r"gelöst|"
    r"beantwortet|résolue?s?|tranchée?s?|décidée?s?|resuelt[ao]s?|cerrad[ao]s?|decidid[ao]s?|resolvid[ao]s?|"
    r"fechad[ao]s?|"
    r"respondid[ao]s?|risolt[aoei]|реш[её]н[оы]?|закрыт[оы]?",
    r"✅|✔|✓|☑|已(?:解|决定|決定|确认|確認|确定|確定|回答|澄清|关闭)|(?:解決|決定|確認|回答)済|(?<![未待])解決(?!策)|"
    r"(?<!미)(?:해결됨|결정됨|확정|해결 ?완료)",
)
# Everyday words too, as in "fixed fee" and "closed accounts". They report a status only when they stand alone.
_EVERYDAY = _pattern(r"closed|confirmed|done|fixed|agreed|cerrad[ao]s?|fechad[ao]s?|закрыт[оы]?")
_ENDS_THERE = re.compile(r"[\s*_]*(?:$|[:：.,;)\]）】(（–—]|- |\d{4}-)")
_REPORT_GOES_ON = re.compile(r"\s+(?:in|on|by|via|per|during|with|as|to)\b|(?![ -][a-z])")
# A value that the text leaves open in passing. "TBD fields" names a thing, but "TBD days" lacks a number.
UNDECIDED = re.compile(
    r"(?<![\w{\"'“‘/|-])TB[DC](?![\w}\"'”’/-])"
    r"(?! (?!(?:at|in|by|on|for|after|before|until|during|once|when|if|or|and|but|"
    r"based|pending|depending|per|(?:second|minute|hour|day|week|month|year|time|user|item)s?|ms|[KMGT]B)\b)[a-z])|"
    r"(?i:\b(?:(?:yet )?to be decided|to be determined(?! by)|will be decided (?:later|during|in|after)|"
    r"not yet decided|(?:not|no \w+) (?:decided|chosen|specified) yet)\b)|待定|未定(?![义義])"
)
# Far quicker to search for, and in every match of the above.
MAY_BE_UNDECIDED = re.compile(r"TB[DC]|ecided|etermined|yet|[待未]定|DECIDED|DETERMINED")
UNCONFIRMED = _pattern(
    r"un(?:confirmed|verified|validated)|(?:nobody|no one) has (?:\w+ )?(?:confirmed|verified|checked)|"
    r"not (?:yet )?(?:been )?(?:confirmed|verified|validated)|"
    r"(?:to be|needs?(?: to be)?|pending) (?:confirm|verif|validat)\w+",
    r"未(?:确认|確認|验证|検証)",
)
# "Legal will be asked next week" is no answer, even in an answer's place.
_PUT_OFF = _pattern(
    r"(?:will|to|['’]ll)(?: be)? (?:ask|decid|discuss|determin|revisit|find out)\w*|^(?:ask|a?wait(?:ing)?|unknown)|"
    r"(?:not|none|nothing|no \w+)(?: \w+)? yet|(?:don['’]t|do not) know|postponed?"
)


def is_an_answer(text: str) -> bool:
    text = text.lstrip("[(❓⏳🔴🟡⚠️ ")
    return not (STILL_OPEN.match(text) or ANY_MARKER.search(text) or _PUT_OFF.search(text))


def reports_settled(text: str) -> bool:
    """Whether `text` opens with a status such as "Resolved in ADR 3", not with a topic such as "Closed accounts"."""
    word = SETTLED.match(text)
    if not word or STILL_OPEN.search(text[:40]):
        return False
    ending = _ENDS_THERE if _EVERYDAY.fullmatch(word[0]) else _REPORT_GOES_ON
    return not word[0].isalpha() or bool(ending.match(text, word.end()))


def titles_settled(title: str) -> bool:
    """Whether a heading says that what is under it is settled: "Resolved questions" or "Open questions (closed)"."""
    title = STILL_OPEN.sub("", title[:200])
    asked = re.compile(
        r"question|issue|item|point|clarif|finding|marker|unknown|decision|frage|pregunta|[问問]题|質問|事項", re.I
    )
    for word in SETTLED.finditer(title):
        before, after = title[: word.start()], title[word.end() :]
        stands_apart = not before.strip(" *") or before.rstrip("* ")[-1] in "([（【-–—:：" or asked.search(before[-15:])
        if (
            not word[0].isascii()
            or asked.match(after.lstrip())
            or (stands_apart and reports_settled(title[word.start() :]))
        ):
            return True
    return False


_ANSWER_WORDS = _words(
    r"A\d*|ans(?:wer)?|(?:final )?decision|resolution|resolved|decided|outcome|conclusion|status|antwort|entscheidung|"
    r"réponse|décision|respuesta|decisi[oó]n|resoluci[oó]n|resposta|decisão|resolução|risposta|ответ|решение|решено",
    r"答案?|回答|已?[决決]定|[决決]策|结论|結論|已?解[决決]|답변?|결정|결론",
)
_ADVICE_WORDS = _words(
    r"recommend(?:ation|ed)?|propos(?:al|ed)(?: \w+)?|suggest(?:ion|ed)(?: \w+)?|lean(?:ing)?|default|"
    r"tentative(?: \w+)?|"
    r"current (?:plan|thinking|assumption|approach)|assumption|empfehlung|vorschlag|recommandation|proposition|"
    r"recomendaci[oó]n|propuesta|recomendação|proposta|sugestão|рекомендация|предложение",
    r"建[议議]|推[荐薦奨]|提案|暂定|暫定|倾向|권장|추천|제안",
)
_LABEL = r"(?:^|(?<=[\s?？(（。→]))[*_]{0,2}%s(?: ?\([^()]{0,40}\))?[*_]{0,2} ?[:：][*_]{0,2}\s*"
ANSWER_LABEL = re.compile(_LABEL % _ANSWER_WORDS, re.IGNORECASE | re.MULTILINE)
ADVICE_LABEL = re.compile(_LABEL % _ADVICE_WORDS, re.IGNORECASE | re.MULTILINE)
ANSWER_COLUMN = re.compile(rf"(?!status|a$){_ANSWER_WORDS}$", re.IGNORECASE)
ADVICE_COLUMN = re.compile(_ADVICE_WORDS, re.IGNORECASE)
STATUS_COLUMN = _pattern(r"stat(?:us|e|ut|o)|estado|état|статус", r"状态|狀態|状態|ステータス|상태")
QUESTION_COLUMN = _pattern(
    r"questions?|issue|topic|item|frage|pregunta|pergunta|questão|вопрос",
    r"问题|問題|質問|論点|事项|事項|質疑|질문|항목",
)
NOTHING = re.compile(
    _words(
        r"none|n/?a|nothing|no (?:\w+ ){0,3}(?:questions?|issues?|items?|blockers?|unknowns|clarifications?|"
        r"decisions?)|"
        r"all (?:\w+ ){0,5}(?:resolved|answered|addressed|clarified)|there are no|keine?|aucune?|ningun[ao]|no hay|"
        r"nenhuma?|não há|nessun[ao]|нет|отсутствуют",
        r"(?:暂|暫|目前|当前)?(?:无|無|没有|沒有)(?=$|[\s（(。，,；;—-]|未|待|阻)|(?:特に|現時点では?)?(?:なし|"
        r"ありません)|(?:현재 )?없(?:음|습니다)",
    ),
    re.IGNORECASE,
)
NOT_URGENT = _pattern(
    r"deferred|non[- ]?blocking|low (?:impact|priority)|later|future|nice to have|non bloquantes?",
    r"非阻塞|後續|后续|将来",
)
URGENT = _pattern(r"(?<!non-)(?<!non )(?<!not )(?:blocking|blocker)|critical(?! path)|P0")

# Sections whose content the plan does not assert.
NOT_ASSERTED = _pattern(
    r"alternatives?(?: \w+)?|(?:considered|other) options|options(?: considered)?|rejected|discarded|non-?goals?|"
    r"out of scope|not in scope|examples?|rationale|risks?|trade-?offs|pros|cons|future(?: \w+)?|roadmap|removed|"
    r"deprecated|superseded|background|current (?:state|behaviou?r|implementation)|before|why|motivation|problem|"
    r"^(?:forbidden|prohibited|banned|avoid|never|do not|don['’]?ts?)$|"
    r"edge cases|execution flow|checklist|quick guidelines|references|comparison|migration|rollback|"
    r"alternativen|verworfen|alternativas|альтернативы",
    r"替代|备选|備選|代替案|却下|非目标|非目標|理由|示例|範例|대안",
)


# In lower case it could be a placeholder or a link, so there it stands alone or before a colon.
ASSUMED = re.compile(r"\[ASSUM(?:ED|PTION)\b[^\]\n]{0,300}\]|\[[Aa]ssum(?:ed|ption)(?::[^\]\n]{0,300})?\](?![(\[])")
# In code marks, the tag is only spoken of, unless it trails a line or a table's cell.
_CODE_OR_A_TRAILING_TAG = re.compile(rf"`({ASSUMED.pattern})`(?=[ \t]*(?:\||$))|`[^`]*`", re.MULTILINE)


def without_code(text: str) -> str:
    return _CODE_OR_A_TRAILING_TAG.sub(r"\1", text)


def marks_an_assumption(text: str) -> bool:
    return bool(ASSUMED.search(without_code(text)))
