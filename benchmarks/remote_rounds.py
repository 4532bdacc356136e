"""n remote rounds against one, on a server with fixed latency.

python -m benchmarks.remote_rounds [ESSAYS POOL]
"""

import time
from statistics import median

from benchmarks.llm_inputs import empty_workspace, load_average, parser_for, predictor_for
from tests.helpers.stand_in_server import StandInServer


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--latency", type=float, default=1.0, help="seconds a request")
    arguments = parser.parse_args()
    essays = arguments.essays[:5]
    with StandInServer(latency=arguments.latency) as server:
        remote = {"model": "openai:stand-in", "server": server.url}
        one, several = predictor_for(arguments, **remote, n=1), predictor_for(arguments, **remote)
        times = {one: [], several: []}
        # Loads the embedder and the SDK, which each happen once in a run.
        one.vote(essays[0])
        for essay in essays:
            for predictor, taken in times.items():
                with empty_workspace():
                    # Embeds the titles, which is not part of the rounds.
                    predictor.draw(essay)
                    wall, cpu = time.perf_counter(), time.process_time()
                    assert not predictor.vote(essay).reasons
                    taken.append((time.perf_counter() - wall, time.process_time() - cpu))
        several.vote(essays[0])
        server.requests.clear()
        several.vote(essays[0])
    print(f"Median of {len(essays)} essays, latency {arguments.latency} s, load average {load_average()}")
    walls = []
    for predictor, taken in times.items():
        wall, cpu = map(median, zip(*taken, strict=True))
        walls.append(wall)
        print(f"n = {predictor.settings.n}: {wall:.3f} s wall, {cpu:.3f} s CPU")
    print(f"Ratio: {walls[1] / walls[0]:.2f}x (target <= 1.2x)")
    print(f"Requests in a repeated run: {len(server.requests)} (target 0)")


if __name__ == "__main__":
    with empty_workspace():
        main()
