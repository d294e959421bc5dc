//! What the plots hold.

use shakedown_diff::Side;
use shakedown_diff::prelude::*;

use crate::{Bench, Point, assert_has, ball, between};

/// The first figure of the value `name`.
fn figure<'a>(page: &'a str, name: &str) -> &'a str {
    between(page, &format!("<figcaption><code>{name}"), "</figure>")
}

/// The points of a path, from the top left corner.
fn points(d: &str) -> Vec<[i32; 2]> {
    let strokes = d.split('M').flat_map(|stroke| {
        let words = stroke.split_terminator([' ', 'l']);
        let numbers: Vec<i32> = words.map(|word| word.parse().unwrap()).collect();
        let steps = numbers.as_chunks::<2>().0.to_vec().into_iter();
        steps.scan([0, 0], |at, [x, y]| {
            *at = [at[0] + x, at[1] + y];
            Some(*at)
        })
    });
    let mut points: Vec<_> = strokes.collect();
    points.dedup();
    points
}

fn line(figure: &str, side: Side) -> Vec<[i32; 2]> {
    let start = format!(r#"<g class="{side}"><path class="line" d=""#);
    points(between(figure, &start, "\""))
}

#[test]
fn one_ulp_is_a_full_bar_under_the_mark() {
    let page = Bench::new(ball).page();
    let first = figure(&page, "");
    assert_has(first, &[".y</code>", "up to 1 ULP<"]);
    let mark = between(first, r#"class="mark" d="M"#, " ").parse().unwrap();
    let bars = points(between(first, r#"<path d=""#, "\""));
    assert_eq!(bars, [[mark, 1000], [mark, 0]]);
    assert_eq!(line(first, Side::Port)[40][0], mark);
}

#[test]
fn a_plane_has_one_scale_and_is_only_for_x_and_y() {
    struct Solid {
        x: usize,
        y: usize,
        z: usize,
    }
    observe!(Solid { x, y, z });
    let page = Bench::new(|side, frame, out| {
        let [x, y, z] = [frame; 3];
        out.add("solid", Solid { x, y, z });
        ball(side, frame, out);
    })
    .page();
    assert_eq!(page.matches("in the plane").count(), 1);
    let arc = line(between(&page, "in the plane", "</figure>"), Side::Original);
    let (across, up) = (arc[50][0] - arc[0][0], arc[0][1] - arc[50][1]);
    // The top is as high as it is far, and the plot is 1.6 times as wide as it is high.
    assert!(across > 400 && (across * 16 / 10 - up).abs() <= 2);
}

#[test]
fn the_arc_with_the_failure_comes_first_and_the_whole_path_last() {
    let page = Bench::new(|side, frame, out| {
        let start = [70, 20, 0]
            .into_iter()
            .find(|&start| start <= frame)
            .unwrap();
        let x = (frame + 1000 * start) as f32;
        let y = f32::from(side == Side::Port && frame == 5);
        out.add("ball", Point { x, y });
    })
    .page();
    let planes = page.split("in the plane, frames ").skip(1);
    let frames: Vec<_> = planes.map(|rest| between(rest, "", "<")).collect();
    assert_eq!(frames, ["0 to 19", "20 to 69", "0 to 99"]);
    assert_eq!(page.matches(r#"class="ring""#).count(), 2);
    assert_has(figure(&page, "ball.y"), &["apart by up to 1.00<"]);
}

#[test]
fn a_failure_outside_any_arc_is_shown_with_its_surroundings() {
    let page = Bench::new(|side, frame, out| {
        let y = f32::from(side == Side::Port && frame == 50);
        let x = (frame % 2) as f32;
        out.add("jitter", Point { x, y });
    })
    .page();
    assert_eq!(between(&page, "in the plane, frames ", "<"), "38 to 62");
}

#[test]
fn values_off_the_scale_leave_the_rest_readable() {
    let page = Bench::new(|_, frame, out| {
        let odd = [0x7fff_ffff, 0x7f80_0000, 0xff80_0000, 0x7f7f_ffff];
        let value = odd.get(frame).map_or((frame as f32).into(), |&it| F32(it));
        out.add("mixed", value);
        out.add("huge", f64::MAX * (-1.0_f64).powi(frame as i32));
        out.add("tiny", f64::from_bits(frame as u64));
        out.add("close", u64::MAX - frame as u64);
    })
    .page();
    let mixed = figure(&page, "mixed");
    let rising = line(mixed, Side::Port);
    assert!(rising.len() == 96 && rising[0][1] > 900 && rising[95][1] < 100);
    let edges = points(between(mixed, r#""off-scale" d=""#, "\""));
    let edges: Vec<_> = edges.iter().map(|point| point[1]).collect();
    assert_eq!(edges, [0, 0, 1000, 0]);
    assert_eq!(line(figure(&page, "huge"), Side::Port).len(), 0);
    for name in ["tiny", "close"] {
        let line = line(figure(&page, name), Side::Port);
        assert!(line.len() == 100 && line.iter().all(|[_, y]| (0..=1000).contains(y)));
    }
}

#[test]
fn ticks_are_round_and_tell_neighbouring_floats_apart() {
    let page = Bench::new(|_, frame, out| {
        out.add("near", F32(0x3f80_0000 + frame as u32 % 2));
        out.add("large", frame as f32 * -1e18);
        out.add("flag", frame > 50);
    })
    .page();
    let labels = |name| -> Vec<_> {
        let ticks = figure(&page, name).split(r#"class="y""#).skip(1);
        ticks.map(|tick| between(tick, ">", "<")).collect()
    };
    assert_eq!(labels("near"), ["1.00000000", "1.00000005", "1.00000010"]);
    assert_eq!(labels("large"), ["-1.0e20", "-5e19", "0"]);
    assert_eq!(labels("flag"), ["0", "1"]);
}

#[test]
fn a_value_that_one_side_lacks_is_shown_as_such() {
    let page = Bench::new(|side, frame, out| {
        let length = if side == Side::Port && frame > 9 {
            1
        } else {
            2
        };
        out.add_list("items", &[frame, frame][..length]);
    })
    .page();
    let lost = figure(&page, "items[1]");
    assert_has(lost, &["a side lacks it"]);
    let lengths = [Side::Original, Side::Port].map(|side| line(lost, side).len());
    assert_eq!(lengths, [100, 10]);
}

#[test]
fn a_long_scenario_gives_a_small_page_that_keeps_a_spike() {
    let mut bench = Bench::new(|side, frame, out| {
        let spike = side == Side::Port && frame == 77_777;
        out.add("noise", if spike { 10_000 } else { frame * 7919 % 1000 });
    });
    (bench.options.frames, bench.options.shrink) = (100_000, None);
    let page = bench.page();
    assert!(page.len() < 50_000, "{} bytes", page.len());
    assert_has(
        &page,
        &["frames 77765 to 77789", "over frames 77277 to 78276"],
    );
    let port = line(figure(&page, "noise"), Side::Port);
    let high: Vec<_> = port.iter().filter(|[_, y]| *y < 500).collect();
    assert!(high.len() == 1 && (765..780).contains(&high[0][0]));
}

#[test]
fn of_a_long_equal_scenario_the_start_is_drawn() {
    let mut bench = Bench::new(|_, _, _| {});
    bench.options.frames = 5000;
    assert_has(&bench.page(), &["5,000 frames", "over frames 0 to 999"]);
}

#[test]
fn of_too_many_values_the_differing_one_is_still_drawn() {
    let page = Bench::new(|side, frame, out| {
        out.add_list("crowd", &vec![frame; 3000]);
        out.add("last", side == Side::Port && frame == 5);
    })
    .page();
    assert_has(figure(&page, ""), &["last</code>", "differs from frame 5"]);
    assert_has(&page, &["Only the first 2,000", "1,952 values not drawn"]);
    assert!(page.len() < 200_000, "{} bytes", page.len());
}
