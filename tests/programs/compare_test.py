from support import InFolder


def result(name, low, high, verified=True):
    seconds = {"median": (low + high) / 2, "low": low, "high": high, "samples": [low, high]}
    return {"id": name, "verified": verified, "seconds": seconds if verified else None}


class Compare(InFolder):
    def compare(self, second, *flags, status=0, case=None):
        first = [result(name, 1.0, 1.1) for name in "abc"]
        self.write("a.json", {"format": 1, "results": first, "case": {"instances": 4}})
        self.write("b.json", {"format": 1, "results": second, "case": case or {"instances": 4}})
        return self.script("compare", "a.json", "b.json", *flags, status=status)

    def test_needs_intervals_that_lie_apart(self):
        done = self.compare([result("a", 0.5, 0.9), result("b", 1.12, 3), result("c", 1.2, 1.3)])
        self.assertRegex(done.stdout, r"\na .* faster\nb .* the same within noise\nc .* slower\n")
        self.assertEqual(done.stderr, "")

    def test_can_fail_on_a_slower_or_a_wrong_result(self):
        slower, gate = [result("a", 1.2, 1.3)], "--fail-on-regression"
        self.compare(slower, gate, status=1)
        self.compare(slower, gate, "--threshold=10")
        self.compare([result("a", 0, 0, verified=False)], gate, status=1)

    def test_warns_when_the_cases_differ(self):
        done = self.compare([result("a", 1, 1)], case={"instances": 2})
        self.assertIn("case.instances is 4 in the first and 2 in the second", done.stderr)

    def test_a_real_run_is_the_same_as_itself(self):
        self.results(self.case(layout={"parts": {"count": 3}}, workloads="triad"))
        done = self.script("compare", "out.json", "out.json", "--fail-on-regression")
        self.assertRegex(done.stdout, r"\n\d+ the same within noise\n$")

    def test_bad_files_are_named(self):
        for text, cause in {'{\n"format":': ":2: not valid JSON", "[]": ": is not what"}.items():
            done = self.script("compare", self.write("x.json", text), "x.json", status=2)
            self.assertIn(f"x.json{cause}", done.stderr)

    def test_emptied_and_foreign_files_get_a_message(self):
        shapes = [5, None, "a", [5], [{}], [{"id": "a", "verified": True, "seconds": 1}]]
        texts = [{"format": 1, key: shape} for shape in shapes for key in ("results", "axes")]
        for text in ["", "[" * 100_000, {"format": 1, "picture": {}}, *texts]:
            self.write("x.json", text)
            for words in (["compare", "x.json", "x.json"], ["report", "x.json"]):
                self.assertRegex(self.script(*words, status=2).stderr, rf"^{words[0]}: x.json")
