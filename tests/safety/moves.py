"""Random writes that suit a story, whichever it is, as it stands. Some will be refused."""

from itertools import count


class Moves:
    """Each takes the reads of the present, and gives an operation's name and its parameters."""

    def __init__(self, rng):
        self.rng, self.numbers = rng, count()

    def any(self, reads):
        ways = {self.advance: 7, self.say: 4, self.act: 4, self.question: 2, self.batch: 1}
        (way,) = self.rng.choices([*ways, self.other], [*ways.values(), 12])
        return way(reads)

    def people(self, reads, number):
        return self.rng.sample([it["id"] for it in reads["snapshot"]["characters"]], number)

    def claim(self, reads, holder=None):
        """As a rule one that the holder has, and otherwise anyone's, or its denial."""
        rng = self.rng
        if holder and reads[holder]["held"] and rng.random() < 0.85:
            return rng.choice(reads[holder]["held"])["claim"]
        known = [it["claim"] for it in reads["facts"]]
        for each in reads["snapshot"]["characters"]:
            known += [it["claim"] for it in reads[each["id"]]["held"]]
        claim = rng.choice(known)
        if rng.random() < 0.3:
            return claim[4:] if claim.startswith("not ") else f"not {claim}"
        return claim

    def advance(self, reads):
        return "advance", {"ticks": self.rng.choice([1, 1, 2])}

    def say(self, reads):
        rng, (speaker, *hearers) = self.rng, self.people(reads, 3)
        lie, aloud = rng.random() < 0.25, rng.random() < 0.3
        claims = [self.claim(reads, None if lie else speaker) for _ in range(rng.randrange(3))]
        return "say", {
            "speaker": speaker,
            "to": hearers[: rng.choice([1 - aloud, 1, 2])],
            "text": f"word {next(self.numbers)}",
            "claims": claims,
            "lie": lie,
            "aloud": aloud,
        }

    def act(self, reads):
        (name,) = self.people(reads, 1)
        menu = reads[name]["options"]
        if not (choices := menu["items"] * 3 + menu["blocked"]):
            return self.advance(reads)
        option = self.rng.choice(choices)
        return "act", {"character": name, "action": option["action"], "roles": option.get("roles")}

    def question(self, reads):
        asker, of, about = self.people(reads, 3)
        about = self.rng.choice([about, self.claim(reads, of)])
        return "question", {"asker": asker, "of": of, "about": about}

    def batch(self, reads):
        ways = self.rng.choices([self.say, self.act, self.question, self.other], k=3)
        writes = [it(reads) for it in ways]
        ops = [{"op": name, "params": params} for name, params in writes if name != "advance"]
        return "batch", {"ops": ops, "atomic": self.rng.random() < 0.5}

    def other(self, reads):
        rng, (one, two), stage = self.rng, self.people(reads, 2), reads["snapshot"]
        claim, held = self.claim(reads), self.claim(reads, one)
        thing, space = (rng.choice(stage[it])["id"] for it in ("things", "spaces"))
        fact = rng.choice([it["claim"] for it in reads["facts"]] or [claim])
        memories = [it["id"] for it in reads[one]["memories"][:2]] or ["none"]
        access = rng.choice(["available", "suppressed", "inaccessible"])
        visibility = rng.choice(["public", "secret", "ordinary"])
        traits = {rng.choice(["honesty", "zeal"]): rng.random()}
        return rng.choice([
            ("witness", {"claims": [claim], "witnesses": [one, two], "depth": rng.choice([1, 2])}),
            ("witness", {"claims": [claim], "witnesses": [one]}),
            ("tell", {"speaker": one, "to": two, "claim": held}),
            ("tell", {"speaker": one, "to": two, "claim": claim, "lie": True}),
            ("commit", {"facts": [{"claim": claim, "visibility": visibility}]}),
            ("adjust", {"holder": one, "claim": held, "accessibility": access}),
            ("adjust", {"holder": one, "claim": held, "confidence": rng.choice([0.3, 1])}),
            ("forget", {"holder": one, "claim": held}),
            (rng.choice(["reveal", "hide"]), {"fact": fact, "characters": [one]}),
            ("retract", {"claim": fact}),
            ("relate", {"character": one, "toward": two, "trust": rng.choice([0, 0.4, 1])}),
            ("update", {"character": one, "traits": traits}),
            ("move", {"character": rng.choice([one, one, thing]), "to": space}),
            (rng.choice(["carry", "examine"]), {"character": one, "thing": thing}),
            ("consolidate", {"character": one, "memories": memories, "content": "We talked."}),
            ("retire", {"character": one}) if rng.random() < 0.2 else self.say(reads),
        ])  # fmt: skip
