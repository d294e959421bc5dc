//! The tutorial shows the examples as they are.

#[test]
fn the_page_holds_each_example_whole() {
    let read = |path: &str| std::fs::read_to_string(format!("../../{path}")).unwrap();
    let page = read("docs/tutorial.md");
    for (language, path) in [
        ("c", "examples/rust/guest/game.c"),
        ("rust", "examples/rust/tests/enemy.rs"),
        ("python", "examples/python/test_enemy.py"),
    ] {
        let block = format!("```{language}\n{}```\n", read(path));
        assert!(
            page.contains(&block),
            "docs/tutorial.md differs from {path}"
        );
    }
}
