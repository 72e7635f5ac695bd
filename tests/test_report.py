"""The HTML report."""

from lxml import html

HOSTILE = '<script>alert(1)</script><img src="http://127.0.0.1:9/x"> {{ 7 * 7 }} $x^2$'
SCRIPTS = [
    "यह एक छोटा परीक्षण वाक्य है, जो देवनागरी में लिखा है।",
    "هذه جملة قصيرة للاختبار، مكتوبة من اليمين إلى اليسار.",
]


def test_an_empty_project_has_a_report_too(cli, make_project):
    project = make_project()
    assert cli("report", "-p", project.folder).status == 0
    assert "Nothing has been translated yet" in (project.folder / "report.html").read_text(encoding="utf-8")


def test_the_page_is_self_contained_calls_no_model_and_keeps_text_as_text(
    cli, make_project, server, pool, unseen, tmp_path
):
    project = make_project(pool[:80], held_out_pairs=2, recipe={"retrieval": "lexical"})
    project.translate([source for source, _ in unseen[:30]], learn=True)
    for (source, _), output in zip(unseen[30:], [HOSTILE, *SCRIPTS], strict=False):
        server.answer = lambda chat, output=output: "Mind <b>this</b>." if chat.is_rewrite else output
        project.translate([source], learn=True)
    project.improve(method="dail")
    project.translate([unseen[0][1]], reverse=True, method="draft")
    server.chats.clear()

    assert cli("report", "-p", project.folder, "-o", tmp_path / "page.html").status == 0
    page = html.parse(tmp_path / "page.html").getroot()
    assert (server.chats, page.xpath("//script | //link | //b")) == ([], [])
    assert [link[:19] for _, _, link, _ in page.iterlinks()] == ["data:image/svg+xml;"] * 5
    assert {HOSTILE, *SCRIPTS} <= set(page.xpath("//td[@dir='auto']/text()"))
    assert (page.xpath("//ins/text()"), len(page.xpath("//del"))) == (["Mind <b>this</b>."], 1)
    assert "wrong-language" in page.text_content()
    assert page.xpath("//h2/text()")[1:] == ["Friulian to English", "English to Friulian"]
