import argparse
import tempfile
from pathlib import Path

from benchmarks import peers
from benchmarks.peers import in_process, over_http
from benchmarks.peers.contestants import CONTESTANTS

CORPORA = ["ttc3600", "reuters-r8", "reuters-r90", "vntc10"]


def main() -> None:
    parser = argparse.ArgumentParser(description=peers.__doc__)
    parser.add_argument("corpora", nargs="*", default=CORPORA)
    parser.add_argument("--every", type=int, default=1, help="take each Nth record, for a quick run")
    parser.add_argument("--without", nargs="*", default=[], choices=[*list(CONTESTANTS)[2:], "service"])
    arguments = parser.parse_args()
    names = [name for name in CONTESTANTS if name not in arguments.without]
    with tempfile.TemporaryDirectory() as folder:
        python = in_process.peers_python(Path(folder) / "environment")
        print(in_process.HEADER)
        results = {}
        for corpus in arguments.corpora:
            results[corpus] = in_process.run_corpus(corpus, names, python, Path(folder), arguments.every)
            print(in_process.rows(corpus, results[corpus]), flush=True)
        if over_http.CORPUS in results and "service" not in arguments.without:
            print(f"\n{over_http.HEADER}")
            for row in over_http.rows(results[over_http.CORPUS]["Annif svc"], python, Path(folder), arguments.every):
                print(row, flush=True)


main()
