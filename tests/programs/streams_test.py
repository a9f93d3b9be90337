"""Standard output, which only a process of its own can redirect."""

from support import PARTITA, InFolder


class Streams(InFolder):
    def shell(self, line, status=0):
        self.case(layout={"parts": {"count": 3}}, workloads="triad", strategies="fused")
        return self.call("bash", "-c", line, PARTITA, status=status)

    def test_an_output_on_a_stream_adds_to_the_log(self):
        for redirection in ("/dev/stdout >>", "- >>", "log >>", "/dev/stderr 2>>", "/dev/fd/5 5>>"):
            self.write("log", "earlier\n")
            self.shell(f'"$0" inspect case.yaml --json {redirection} log')
            self.assertRegex((self.folder / "log").read_text(), r'^earlier\n\{\n "format"')

    def test_two_outputs_cannot_share_it(self):
        done = self.shell('"$0" inspect case.yaml --json - --boxes /dev/stdout', status=2)
        self.assertIn("another output", done.stderr)
        self.shell('"$0" inspect case.yaml --json /dev/null --boxes /dev/null >/dev/null')

    def test_a_failed_write_is_a_failure_and_drops_no_file(self):
        for command in (
            "info",
            "--version",
            "inspect case.yaml --json -",
            "run case.yaml --json a",
        ):
            done = self.shell(f'"$0" {command} >/dev/full', status=2)
            self.assertIn("cannot be written", done.stderr)
        self.assertTrue(self.read("a")["results"])
