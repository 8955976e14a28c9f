"""Node Kayles, Arc Kayles, Snort and Col: their rules, notation and values, against a twin that plays on the graph."""

import pickle
import random
from collections import Counter
from functools import cache

import networkx as nx
import numpy as np
import pytest
from folders import SAMPLES
from naive_graphs import COLOURS, RULES, NaiveGame, other, random_graph

import bulo_cgt as bc
from bulo_cgt.core.budget import Budget
from bulo_cgt.core.methods import Question
from bulo_cgt.takeaway.method_list import PositionOracle
from bulo_cgt.takeaway.tables.reachable import Reachable

every_rule = pytest.mark.parametrize("rule", RULES)
ABCD = nx.path_graph("abcd")


def games(rule, seeds, most=6):
    for seed in seeds:
        graph, misere = random_graph(seed, most), seed % 2 == 1
        yield getattr(bc, rule)(graph, misere=misere), NaiveGame(rule, graph, misere)


@every_rule
def test_random_play_agrees_with_the_twin_and_reads_what_it_prints(rule):
    for seed, (game, twin) in enumerate(games(rule, range(40), most=9)):
        chance, position, state = random.Random(seed), game.start, twin.start
        for side in chance.choices(list(COLOURS), k=9):
            options, moves = twin.options(state, side), position.moves(player=side)
            assert len(options) == len(moves)
            assert {frozenset(move.nodes) for move in moves} == set(options)
            for again in (twin.given(state), position.text, int(position)):
                assert game.position(again) == position
                assert hash(game.position(again)) == hash(position)
            assert set(position.nodes) == (set(twin.graph) - set(dict(state)) if twin.colouring else state)
            assert position.colours == (dict(state) if twin.colouring else {})
            assert all(game.position(component.text) == component for component in position.components())
            if moves:
                move = chance.choice(moves)
                after = position.play(move, player=side)
                assert position.play(str(move), player=side) == position.play(move.nodes, player=side) == after
                position, state = after, options[frozenset(move.nodes)]


@every_rule
def test_a_table_holds_just_what_can_be_reached_with_the_twins_values(rule):
    for game, twin in games(rule, range(24), most=5 if rule in ("snort", "col") else 8):
        states = twin.reachable()
        positions = [game.position(twin.given(state)) for state in states]
        outcomes, lengths = bc.solve(game), bc.solve(game, "remoteness")
        assert len(outcomes) == sum(outcomes.counts().values()) == len(states)
        assert {position for value in outcomes.counts() for position in outcomes.positions(value)} == set(positions)
        assert [outcomes[position].name for position in positions] == list(map(twin.outcome, states))
        for side in COLOURS:
            assert [lengths.lookup(p, player=side) for p in positions] == [twin.remoteness(s, side) for s in states]
            assert (outcomes[game.start].name in ("N", side[0].upper())) == twin.wins(twin.start, side)
        for kind in () if game.partizan else ("grundy", "misere_grundy"):
            table = bc.solve(game, kind)
            assert [table[p] for p in positions] == [twin.grundy(s, kind == "misere_grundy") for s in states]
            assert bc.verify(table).full
        assert bc.verify(outcomes).full


@every_rule
def test_winning_moves_are_the_twins(rule):
    for game, twin in games(rule, range(100, 116)):
        for side in COLOURS:
            wins = {nodes for nodes, to in twin.options(twin.start, side).items() if not twin.wins(to, other(side))}
            assert {frozenset(move.nodes) for move in bc.winning_moves(game.start, player=side)} == wins


@every_rule
def test_a_proof_keeps_the_graph_and_its_strategy_wins(rule, tmp_path):
    for seed, (game, twin) in enumerate(games(rule, range(200, 212), most=5)):
        bc.prove(game.start).save(tmp_path / "proof.cert")
        proof, chance = bc.verify(tmp_path / "proof.cert"), random.Random(seed)
        assert (proof.game, proof.position.nodes, str(proof.game)) == (game, tuple(twin.graph), str(game))
        assert proof.outcome.name == twin.outcome(twin.start)
        state, side = twin.start, "left"
        winner = side if twin.wins(state, side) else other(side)
        while options := twin.options(state, side):
            if side == winner:  # asked by node, so that the proof cannot lean on how play came here
                state = options[frozenset(proof.reply(twin.given(state), player=side).nodes)]
            else:
                state = chance.choice(list(options.values()))
            side = other(side)
        assert (side == winner) == twin.misere


@every_rule
def test_canonical_forms_are_the_twins(rule):
    for game, twin in games(rule, range(300, 324, 2)):

        @cache
        def form(state, twin=twin):
            left, right = (",".join(str(form(to)) for to in twin.options(state, side).values()) for side in COLOURS)
            return bc.parse_value(f"{{{left}|{right}}}")

        table = pickle.loads(pickle.dumps(bc.solve(game, "value")))
        assert table.counts() == Counter(map(form, twin.reachable()))
        assert game.start in table.positions(form(twin.start))
        for state in twin.reachable()[:3]:
            assert table[twin.given(state)] == form(state)
            position = game.position(twin.given(state))
            assert bc.value(position) == form(state) == -bc.value(-position)
            assert sum(map(bc.value, position.components())) == form(state)


@pytest.mark.parametrize("rule", RULES[:2])
def test_a_table_of_genera_holds_what_can_be_reached(rule):
    for game, twin in games(rule, range(400, 408), most=8):
        table = bc.genus(game)
        assert sum(table.counts().values()) == len(twin.reachable())
        for state in twin.reachable():
            assert (table[state].normal, table[state].misere) == (twin.grundy(state), twin.grundy(state, True))
        assert table[game.start] == bc.genus(game.start)


def test_published_values():
    # OEIS A316632; then a run of cgt-py 0.11
    grids = [bc.node_kayles(nx.grid_2d_graph(3, n)).start for n in range(1, 8)]
    assert [bc.evaluate(grid, "grundy") for grid in grids] == [2, 1, 1, 0, 3, 3, 2]
    graphs = [nx.grid_2d_graph(3, 3), nx.grid_2d_graph(4, 4), nx.petersen_graph()]
    assert [str(bc.value(bc.snort(graph).start)) for graph in graphs] == ["+-{3|2}", "0", "+-1"]
    assert [bc.value(bc.col(graph).start) for graph in graphs] == [0, 0, 0]


def test_paths_and_grids_are_games_that_have_other_names():
    for n in range(1, 9):
        assert bc.genus(bc.node_kayles(nx.path_graph(n)).start) == bc.genus(bc.octal("0.137").heap(n))
    assert bc.evaluate(bc.arc_kayles(nx.grid_2d_graph(3, 6)).start, "grundy") == 4  # Cram


def test_a_dense_graph_is_solved_though_no_search_holds_its_cells():
    graph = nx.gnp_random_graph(70, 0.8, seed=1)
    twin = NaiveGame("node_kayles", graph)
    assert bc.evaluate(bc.node_kayles(graph).start, "grundy") == twin.grundy(twin.start)


def test_positions_and_moves_by_node():
    kayles, snort = bc.node_kayles(nx.grid_2d_graph(2, 3)), bc.snort(ABCD)
    assert str(kayles) == "Node Kayles on the 2x3 grid"
    assert str(kayles.start.play((0, 0))) == "{(0, 2), (1, 1), (1, 2)}"
    assert kayles.start.play("(0,0)") == kayles.position("(1,1), (0,2), (1,2)")
    assert bc.node_kayles(nx.path_graph(4)).start.play(1).nodes == (3,)  # a number is a node, not a bitboard
    position = snort.start.play("a", player="left").play("d", player="right")
    assert position == snort.position({"a": bc.Player.LEFT, "b": None, "d": "Red"})
    assert (position.text, position.nodes) == ("{a: blue, d: red}", ("b", "c"))
    assert position.to_numpy().tolist() == [False, True, True, False]
    assert eval(repr(position)) == position
    assert [str(move) for move in bc.arc_kayles(ABCD).start.moves()] == ["a-b", "b-c", "c-d"]
    assert bc.arc_kayles(ABCD).start.play(("c", "b")).nodes == ("a", "d")


def test_a_colouring_keeps_its_colours_when_no_move_is_left():
    game = bc.snort(nx.empty_graph(1))
    assert [game.start.play(0, player=side).text for side in COLOURS] == ["{0: blue}", "{0: red}"]


def test_the_game_keeps_a_copy_of_the_graph():
    graph = nx.path_graph(3)
    game = bc.node_kayles(graph)
    graph.add_edge(0, 2)
    assert game == bc.node_kayles(nx.path_graph(3)) != bc.node_kayles(graph)
    assert bc.snort(graph) != bc.col(graph)


class Unnamed:
    def __repr__(self):
        return "x"


def test_any_nodes_get_names_that_can_be_read_back(tmp_path):
    nodes = [Unnamed(), Unnamed(), frozenset([1, 2]), np.int64(7), "O'Neil", "{", "a\nb", "\x1b[2J", " x", "é", "-"]
    game = bc.arc_kayles(nx.path_graph(nodes))
    assert game.position(game.start.text) == game.start
    assert game.start.text.isprintable()
    for move in game.start.moves():
        assert game.start.play(str(move)) == game.start.play(move.nodes) == game.start.play(move)
    table = bc.solve(game, store=tmp_path / "table")
    again = bc.open_table(tmp_path / "table")
    assert (again.game, again.game.start.nodes[2:], again.counts()) == (game, tuple(nodes[2:]), table.counts())


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: bc.snort(nx.DiGraph([(1, 2), (2, 1)])), "directed"),
        (lambda: bc.node_kayles(nx.MultiGraph([(1, 2)])), "multigraph"),
        (lambda: bc.col([(1, 2)]), "must be a NetworkX graph"),
        (lambda: bc.col(ABCD, misere="no"), "True or False"),
        (lambda: bc.snort(nx.complete_graph(120)), "too large for Snort"),
        (lambda: bc.node_kayles(ABCD).start.play("e"), "no node 'e'"),
        (lambda: bc.node_kayles(ABCD).start.play("a").play("b"), "b has been removed"),
        (lambda: bc.node_kayles(ABCD).position(["a", "z"]), "no node 'z'"),
        (lambda: bc.arc_kayles(ABCD).start.play("a-c"), "no edge joins a and c"),
        (lambda: bc.arc_kayles(ABCD).start.play("a"), "no loop at a"),
        (lambda: bc.arc_kayles(ABCD).start.play(("a", "z")), "no edge of the graph"),
        (lambda: bc.snort(ABCD).position({"a": "blue"}).play("b", player="right"), "neighbour a is blue"),
        (lambda: bc.col(ABCD).position({"a": "blue"}).play("a", player="right"), "a is already blue"),
        (lambda: bc.col(ABCD).position({"a": "red", "b": "red"}), "no position of Col"),
        (lambda: bc.col(ABCD).position({"a": "green"}), "colour of a must be one of"),
        (lambda: bc.col(ABCD).position("a: red, a: blue"), "twice"),
        (lambda: bc.col(ABCD).position(["a"]), "maps nodes to colours"),
        (lambda: bc.solve(bc.node_kayles(ABCD))[["a", "b", "c"]], "cannot be reached"),
    ],
)
def test_errors_speak_of_the_graph(call, message):
    with pytest.raises(bc.BuloError, match=message):
        call()


def test_a_table_too_large_is_refused_before_it_starts():
    with pytest.raises(bc.TooLargeError, match="by a low estimate"):
        bc.solve(bc.snort(nx.grid_2d_graph(8, 8)))


def test_sums_keep_the_graph(tmp_path):
    snort, heap = bc.snort(ABCD).position({"a": "blue"}), bc.kayles(2).start
    total = snort + heap - bc.col(nx.empty_graph(1)).start
    assert total.text == "{a: blue} + oo + {}"
    assert total.game.position(total.text) == total == pickle.loads(pickle.dumps(total))
    assert bc.value(total) == bc.value(snort) + bc.value(heap) + bc.parse_value("*")
    assert total.play("1:d", player="right").parts[0].colours == {"a": "blue", "d": "red"}
    assert {move.nodes for move in total.moves(player="right")} >= {("c",), ("d",), (0,)}
    with pytest.raises(bc.InputError, match="illegal move 1:b: b cannot be red"):
        total.play("1:b", player="right")
    bc.solve(total.game, store=tmp_path / "table")
    assert bc.open_table(tmp_path / "table")[total] == bc.prove(total).outcome == bc.value(total).outcome
    assert bc.prove(total).position == total
    assert bc.value(snort + bc.octal("0.77").heap(2)) == bc.value(snort + heap)


def test_a_stored_table_is_repaired_and_a_wrong_one_is_caught(tmp_path):
    game, folder = bc.col(nx.cycle_graph(5)), tmp_path / "table"
    table = bc.solve(game, "remoteness", store=folder)
    assert bc.verify(folder).full
    (folder / "entries/c/0/0").write_bytes(b"damage")
    with pytest.raises(bc.StorageError, match="damaged"):
        bc.open_table(folder)
    assert bc.solve(game, "remoteness", store=folder).counts(player="left") == table.counts(player="left")
    assert bc.verify(folder).full
    with pytest.raises(bc.StorageError, match="another table"):
        bc.solve(bc.snort(nx.cycle_graph(5)), "remoteness", store=folder)
    table.entries[1, 17] += 2
    with pytest.raises(bc.CertificateError, match="does not follow"):
        bc.verify(table)


def test_a_partizan_table_that_lacks_one_player_is_rejected():
    """These entries follow from each other if Left makes every move, and they call the start P, where it is N."""
    table = bc.solve(bc.snort(nx.path_graph(2)))
    positions = map(table.reachable.position_at, range(len(table)))
    table.entries = np.array([[len(position.moves(player="left")) for position in positions]], np.uint16)
    with pytest.raises(bc.CertificateError, match="each position and player"):
        bc.verify(table)


def test_a_small_table_is_solved_in_its_turn_and_not_for_its_estimate(monkeypatch):
    start, solved, solve = bc.snort(nx.path_graph(5)).start, [], Reachable.solve
    monkeypatch.setattr(Reachable, "solve", lambda *given: solved.append(given) or solve(*given))
    oracle = PositionOracle(start, "outcome", Budget())
    assert (oracle.scheduler.methods["table"].cost(Question(start, bc.Player.LEFT)), solved) == (0, [])
    assert (oracle.lookup(start), oracle.method, len(solved)) == (bc.Outcome.N, "table", 1)


def test_stored_samples_still_open():
    """They hold bitboards and places, so the order of the cells and of the states must never change."""
    graph = nx.Graph([("a", (0, 1)), ((0, 1), 2), (2, "a"), (2, "d"), ("d", "d")])
    positions = pickle.loads((SAMPLES / "graphs-v1/positions.pickle").read_bytes())
    for rule, position in zip(RULES, positions, strict=True):
        game, twin = getattr(bc, rule)(graph), NaiveGame(rule, graph)
        proof, table = bc.verify(SAMPLES / f"graphs-v1/{rule}.cert"), bc.open_table(SAMPLES / f"graphs-v1/{rule}.zarr")
        assert (proof.position, proof.outcome.name) == (game.start, twin.outcome(twin.start))
        assert all(table[twin.given(state)].name == twin.outcome(state) for state in twin.reachable())
        assert position == game.start.play("d", player="right")
