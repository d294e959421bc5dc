//! The page, as it is written and as Chromium shows it.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::process::Command;

use shakedown_compare::Compare;

use crate::{Bench, assert_has};

fn page(bench: &Bench) -> String {
    let mut report = Compare {
        has_listings: true,
        search: 30,
        ..bench.files("original.o", "wrong.o")
    }
    .run()
    .unwrap();
    report.functions[0].name = "<img src=x>".into();
    assert!(
        report
            .write_page(&bench.write("notes.html", "mine"))
            .is_err()
    );
    report.write_page(&bench.path("page.html")).unwrap();
    fs::read_to_string(bench.path("page.html")).unwrap()
}

#[test]
fn names_stay_text() {
    let page = page(&Bench::new());
    assert!(!page.contains("<img"));
    assert_has(
        page,
        &["img src=x", r#"class="blamed""#, r#"class="missed""#],
    );
}

#[test]
#[cfg_attr(not(chromium), ignore = "CHROMIUM does not name a browser")]
fn the_table_sorts_filters_and_opens() {
    const USE: &str = r##"<script>
        const shown = () => [...table.tBodies].filter((it) => !it.hidden);
        const names = () => shown().map((it) => it.rows[0].cells[0].textContent.trim()).join();
        form.filter.value = "BAD_S";
        form.dispatchEvent(new Event("input"));
        const sort = table.querySelector("thead button");
        sort.click();
        const up = names();
        sort.click();
        shown()[0].querySelector("button").click();
        const blamed = [...shown()[0].querySelectorAll("td.blamed")].map((it) => it.getBoundingClientRect());
        const isBeside = blamed.length == 2 && blamed[0].right <= blamed[1].left && blamed[0].height > 10;
        const down = names();
        form.querySelector("[value=diverged]").click();
        document.title = [up, down, isBeside, shown().length, document.body.scrollWidth <= innerWidth].join(" ");
    </script>"##;
    let bench = Bench::new();
    let path = bench.write("used.html", page(&bench) + USE);
    // Chromium refuses to start as root with its sandbox.
    let is_root = fs::metadata(&path).unwrap().uid() == 0;
    let output = Command::new(std::env::var_os("CHROMIUM").unwrap())
        .args([
            "--headless",
            "--disable-gpu",
            "--no-first-run",
            "--dump-dom",
            "--window-size=1200,800",
        ])
        .args([
            "--disable-background-networking",
            "--disable-sync",
            "--disable-component-update",
            "--disable-quic",
        ])
        .args(is_root.then_some("--no-sandbox"))
        .arg(format!(
            "--user-data-dir={}",
            bench.path("profile").display()
        ))
        .arg(path)
        .output()
        .unwrap();
    let title = "<title>bad_sign,bad_stack_argument,bad_string bad_string,bad_stack_argument,bad_sign true 0 true</title>";
    assert_has(
        String::from_utf8_lossy(&output.stdout[..output.stdout.len().min(300)]),
        &[title],
    );
}
