//! A library that differs from the stand-in in each way that the suite allows for.

use std::fs;
use std::path::Path;

use shakedown_diff::prelude::*;
use shakedown_diff::{Side, Source, View};
use shakedown_suites::cocos::{Cocos, CocosPort, Event, harness};

fn options(folder: &Path) -> Options {
    let elf = folder.join("libother.so");
    fs::write(&elf, shakedown_fixtures::COCOS_OTHER).unwrap();
    Options {
        elf: Some(elf),
        save_in: folder.into(),
        ..Options::default()
    }
}

#[test]
fn it_is_equal_and_so_is_its_recording() {
    let folder = tempfile::tempdir().unwrap();
    let (options, recording) = (options(folder.path()), folder.path().join("other.rec"));
    let report = harness().run(&options).unwrap();
    assert_eq!(report.status, Status::Equal, "{report}");
    let waived = report.waived.join("\n");
    assert!(waived.contains("constructors # 2 ended"), "{waived}");
    harness().record(&recording, &options).unwrap();
    let report = harness().check(&recording, &Options::default()).unwrap();
    assert_eq!((report.status, report.frames), (Status::Equal, 4800));
}

#[test]
fn a_request_tells_the_cosine() {
    let folder = tempfile::tempdir().unwrap();
    let (other, file) = (options(folder.path()), folder.path().join("requests"));
    let listening = Options {
        port_cmd: Some(format!("cat > '{}'", file.display())),
        runs: 1,
        shrink: None,
        ..other.clone()
    };
    assert_eq!(harness().run(&listening).unwrap().status, Status::Fault);
    let requests = fs::read_to_string(&file).unwrap();
    assert!(
        requests
            .lines()
            .all(|it| it.contains(r#""cosine":"float""#))
    );
    let ask = |side, options: &Options| {
        let mut replies = Vec::new();
        let served = harness().probe(side, &mut requests.as_bytes(), &mut replies, options);
        served.map(|()| replies)
    };
    let replies = ask(Side::Port, &Options::default()).unwrap();
    assert!(!replies.is_empty() && replies == ask(Side::Original, &other).unwrap());
    let refusal = ask(Side::Original, &Options::default()).unwrap_err();
    assert!(refusal.to_string().contains("`cosine`"), "{refusal}");
}

/// The port, without being told of the library's cosine.
struct Deaf(CocosPort);

impl Port<Event> for Deaf {
    fn apply(&mut self, event: &Event, out: &mut Observations) -> Result {
        match event {
            Event::Library { .. } => Ok(()),
            other => self.0.apply(other, out),
        }
    }
}

#[test]
fn the_wrong_cosine_diverges_and_its_scenario_suits_either_library() {
    let folder = tempfile::tempdir().unwrap();
    let other = options(folder.path());
    let deaf = Diff::new(Cocos, |_| Deaf(CocosPort::default()));
    let divergence = deaf.run(&other).unwrap().divergence.unwrap();
    assert!(divergence.field.ends_with("position.y"));
    let file = Source::File(divergence.site.shrunk.unwrap().file.unwrap());
    let status =
        |port: &dyn Harness, options| port.replay(&file, View::default(), options).unwrap().status;
    let stand_in = Options::default();
    assert_eq!(status(&deaf, &other), Status::Diverged);
    assert_eq!(status(&*harness(), &other), Status::Equal);
    assert_eq!(status(&*harness(), &stand_in), Status::Equal);
}
