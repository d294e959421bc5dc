//! The page as Chromium renders it from a local file.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::process::Command;

use serde_json::{Value, json};

use crate::{Bench, MARKUP, assert_has, ball, between};

/// What `inspect.html` finds in the bench's page.
fn render(bench: &Bench) -> Value {
    let folder = bench.folder.path();
    fs::write(folder.join("inspect.html"), include_str!("inspect.html")).unwrap();
    // Chromium refuses to start as root with its sandbox.
    let is_root = fs::metadata(folder).unwrap().uid() == 0;
    let output = Command::new(std::env::var_os("CHROMIUM").expect("CHROMIUM names the browser"))
        .args(["--headless", "--disable-gpu", "--no-first-run"])
        .args(["--disable-background-networking", "--disable-sync"])
        .args(["--disable-component-update", "--disable-quic"])
        .args(["--allow-file-access-from-files", "--dump-dom"])
        .args(is_root.then_some("--no-sandbox"))
        .arg(format!("--user-data-dir={}/profile", folder.display()))
        .arg(folder.join("inspect.html"))
        .output()
        .unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{errors}");
    let dom = String::from_utf8(output.stdout).unwrap();
    let found = between(&dom, r#"<script type="application/json">"#, "</script>");
    serde_json::from_str(found).unwrap()
}

#[test]
#[cfg_attr(not(chromium), ignore = "CHROMIUM does not name a browser")]
fn a_divergence_is_drawn_and_its_names_stay_text() {
    let bench = Bench::new(ball);
    bench.page();
    let page = render(&bench);
    let (point, field) = (format!("ball{MARKUP}"), format!("ball{MARKUP}.y"));
    let heading = page["heading"].as_str().unwrap();
    assert_has(heading, &["Diverged", &field, "frame 40"]);
    let executable = format!("toy: {MARKUP}");
    let text = page["text"].as_str().unwrap();
    assert_has(text, &[&executable, "1 ULP", "Shrunk scenario"]);
    assert_eq!(page["functions"], json!([format!("store{MARKUP}d")]));
    assert_eq!(page["foreign"], 0);
    assert_eq!(page["overflows"], false);

    let figures = page["figures"].as_array().unwrap();
    let names: Vec<_> = figures.iter().map(|figure| &figure["name"]).collect();
    assert_eq!(json!(names), json!([field, field, point]));
    for figure in figures {
        assert!(figure["height"].as_f64().unwrap() > 150.0, "{figure}");
        assert_ne!(figure["colours"][0], figure["colours"][1]);
        let spans: [[f64; 2]; 2] = serde_json::from_value(figure["lines"].clone()).unwrap();
        let fills_its_plot = |span: &f64| (0.6..=1.05).contains(span);
        assert!(spans.as_flattened().iter().all(fills_its_plot), "{figure}");
    }
    assert!(figures[0]["bars"][0][1].as_f64().unwrap() > 0.9);
}
