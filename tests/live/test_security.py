"""Who may do what, and what stays secret."""

import time
from pathlib import Path

from real_pool import ROOT, USERS, Pool, PoolTest

# The tool asks the collector for our address without a token, so that a bad one gets as far as us.
BY_TOKEN = {
    "SEC_CLIENT_AUTHENTICATION_METHODS": "IDTOKENS",
    **{f"SEC_CLIENT_{feature}": "OPTIONAL" for feature in ("AUTHENTICATION", "ENCRYPTION", "INTEGRITY")},
}


def give_token(pool: Pool, user: str, flags: str = "", **knobs: str) -> None:
    folder = ROOT / "home" / user / ".condor/tokens.d"
    pool.run(f"mkdir -p /home/{user}/.condor/tokens.d", user)
    (folder / "token").write_text(pool.run(f"condor_token_create -identity condor@pool.test {flags}", "root", **knobs))
    pool.run(f"chown {user} /home/{user}/.condor/tokens.d/token")
    (folder / "token").chmod(0o600)


class SecurityTest(PoolTest):
    def test_only_an_administrator_changes_anything(self) -> None:
        pool = Pool('SEC_TOKEN_REVOCATION_EXPR = scope =?= "condor:/ADMINISTRATOR"').start("negotiator")

        def ceiling_after(wanted: int, **knobs: str) -> str:
            pool.attempt(f"condor_userprio -setceil ada@pool.test {wanted}", "eve", **knobs)
            time.sleep(0.3)
            return pool.record("ada@pool.test", "Ceiling")

        give_token(pool, "eve")
        self.assertEqual(ceiling_after(3, **BY_TOKEN), "3")

        self.assertEqual(ceiling_after(4), "3")
        self.assertIn("PERMISSION DENIED to eve@pool.test for command 525", pool.log())
        self.assertIn("PERMISSION DENIED", pool.attempt("condor_userprio -setfactor ada@pool.test 1", "eve")[1])
        self.assertEqual(pool.record("ada@pool.test", "PriorityFactor"), "1000.0")

        forged = pool.folder / "forged"
        forged.write_bytes(b"not the key of this pool, but long enough to sign with")
        forged.chmod(0o600)
        tokens = {
            "the token's signature is not ours": ("", {"SEC_TOKEN_POOL_SIGNING_KEY_FILE": f"{pool.home}/forged"}),
            "the token has expired": ("-lifetime 1", {}),
            "the token is revoked": ("-authz ADMINISTRATOR", {}),
            "PERMISSION DENIED to condor@pool.test": ("-authz READ", {}),
        }
        for cause, (flags, knobs) in tokens.items():
            give_token(pool, "eve", flags, **knobs)
            time.sleep(2.1 if "lifetime" in flags else 0)
            self.assertEqual(ceiling_after(5, **BY_TOKEN), "3", cause)
            self.assertIn(cause, pool.log())

        give_token(pool, "eve")
        (pool.folder / "passwords.d/POOL").write_bytes(b"a new key, which voids all tokens at once")
        self.assertEqual(ceiling_after(6, **BY_TOKEN), "3")

    def test_jobs_complete_and_secrets_stay_secret(self) -> None:
        pool = Pool('UPDRAFT_METRICS_PORT = 9619\nNEGOTIATOR_MATCH_EXPRS = Cm\nCm = "north"').start()
        status = Path(f"/proc/{pool.pid_of('updraft_negotiator')}/status").read_text()
        self.assertIn("Uid:" + f"\t{USERS['condor']}" * 4, status)

        pool.submit("ada", 12, seconds=1)
        pool.submit("bob", 3, 'requirements=TARGET.NegotiatorMatchExprCm =!= "south"', seconds=1)
        pool.until(lambda: pool.lines("condor_history -af ExitCode") == ["0"] * 15, "the jobs' end")
        self.assertEqual(set(pool.lines("condor_history -af MATCH_EXP_NegotiatorMatchExprCm")), {"north"})
        self.assertRegex(pool.run("condor_status -negotiator -af LastNegotiationCycleTotalSlots0"), r"^[1-9]")

        metrics = pool.metrics(9619)
        self.assertRegex(metrics, r"\nupdraft_matches_total [1-9]")
        self.assertRegex(metrics, r'\nupdraft_phase_seconds\{phase="requests"\} ')
        self.assertIn("0100007F:2593 00000000:0000", Path("/proc/net/tcp").read_text())  # It listens on loopback only.
        for text in (metrics, pool.log(), pool.log("MatchLog"), pool.run("condor_status -negotiator -long")):
            self.assertNotRegex(text, r"#\[|(?!0{32})[0-9a-f]{32}")

    def test_the_ads_have_what_the_tools_read(self) -> None:
        pool = Pool('NEGOTIATOR_ATTRS = Site\nSite = "north"\nMATLAB_LIMIT = 1').start()
        pool.submit("ada", 2, "concurrency_limits=Matlab")
        pool.until(lambda: "ConcurrencyLimit_matlab = 1" in pool.run("condor_userprio -long -grouprollup"), "a limit")
        pool.until(lambda: pool.record("ada@pool.test", "SubmitterLimit", "-collector") == "8.0", "the fair share")
        self.assertEqual(pool.lines("condor_status -negotiator -af Site"), ["north"])

    def test_tokens_alone_are_enough(self) -> None:
        without_sessions = "SEC_USE_FAMILY_SESSION = false\nSEC_ENABLE_MATCH_PASSWORD_AUTHENTICATION = false\n"
        by_token = "NEGOTIATOR.SEC_CLIENT_AUTHENTICATION_METHODS = IDTOKENS\nUSE_SHARED_PORT = false"
        pool = Pool(without_sessions + by_token).start()
        pool.submit("ada", 2)
        pool.until(lambda: pool.running("ada") == 2, "the jobs")

    def test_what_is_not_supported_is_named(self) -> None:
        by_kerberos = "NEGOTIATOR.SEC_CLIENT_AUTHENTICATION_METHODS = KERBEROS\nSEC_USE_FAMILY_SESSION = false\n"
        pool = Pool(by_kerberos + "ALLOW_PSLOT_PREEMPTION = true").start("schedd")
        pool.until(
            lambda: "failed: NEGOTIATOR.SEC_CLIENT_AUTHENTICATION_METHODS is KERBEROS" in pool.log(), "a message"
        )
        self.assertIn("ALLOW_PSLOT_PREEMPTION is not honoured", pool.log())
