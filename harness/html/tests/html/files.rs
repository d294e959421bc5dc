//! Where a page may be saved.

use std::fs;

use shakedown_diff::Harness;
use shakedown_html::write;

use crate::{Bench, assert_has};

#[test]
fn only_an_earlier_page_or_an_empty_file_is_replaced() {
    let bench = Bench::new(|_, _, _| {});
    fs::write(bench.path(), "").unwrap();
    assert_eq!(bench.page(), bench.page());

    let own = "<!doctype html>\n<p>My notes";
    fs::write(bench.path(), own).unwrap();
    let report = bench.diff.run(&bench.options).unwrap();
    let error = write(&bench.path(), &bench.diff, &report, &bench.options).unwrap_err();
    assert_has(&error.to_string(), &["page.html: ", "left alone"]);
    assert_eq!(fs::read_to_string(bench.path()).unwrap(), own);
    assert_eq!(fs::read_dir(&bench.folder).unwrap().count(), 1);
}

#[test]
fn a_path_is_checked_without_leaving_a_file() {
    let folder = tempfile::tempdir().unwrap();
    for (name, why) in [
        (".", "it is a folder"),
        ("pages/", "it is a folder"),
        ("pages/page.html", "its folder does not exist"),
    ] {
        let error = shakedown_diff::Draft::check_page(&folder.path().join(name)).unwrap_err();
        assert_has(&error.to_string(), &[why]);
    }
    shakedown_diff::Draft::check_page(&folder.path().join("page.html")).unwrap();
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}

#[test]
fn a_link_stays_a_link() {
    let bench = Bench::new(|_, _, _| {});
    let target = bench.path().with_file_name("published.html");
    fs::write(&target, "").unwrap();
    std::os::unix::fs::symlink(&target, bench.path()).unwrap();
    let page = bench.page();
    assert!(bench.path().is_symlink());
    assert_eq!(fs::read_to_string(target).unwrap(), page);
}
