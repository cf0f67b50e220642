import made_up


def test_a_point_that_the_reference_lacks_is_an_error_in_the_spec(mpibench, tmp_path):
    made_up.write(tmp_path / "a.csv", made_up.fields())
    (tmp_path / "s.toml").write_text("reference='alpha'\n[[point]]\nbenchmark='felds'")
    done = mpibench("score", "--spec", "s.toml", "a.csv")
    assert done.returncode == 2
    assert (
        "s.toml:2: felds: the reference, alpha, has no figure to score against (missing)"
        in done.stderr
    )
