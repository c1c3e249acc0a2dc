//! Return lowering, jump lowering and SSA, on every small shape of control flow.
//!
//! `SHAPE_SIZE` and `SHAPE_OUTCOMES` in the environment ask for more.

use nanoshade_properties::{Examiner, shapes};

fn setting(name: &str, default: u32) -> u32 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

#[test]
fn the_enumeration_is_complete() {
    // The empty body; then a mark, a return, and each of five compound statements with nothing inside.
    assert_eq!(shapes::all(1).len(), 1 + 2 + 5);
    let all = shapes::all(3);
    assert_eq!(all.iter().collect::<std::collections::HashSet<_>>().len(), all.len());
    assert!(all.contains(&"for (;; MARK) { if (NEXT) { continue; } else { } } ".to_owned()));
    assert!(!all.contains(&"if (NEXT) { break; } else { } ".to_owned()));
}

#[test]
fn each_path_is_taken_once() {
    let paths = |body| shapes::check(&mut Examiner::stock(), body, 4).unwrap();
    assert_eq!(paths("if (NEXT) { } else { } if (NEXT) { } else { }"), 4);
    assert_eq!(paths("for (; NEXT; MARK) { }"), 5);
    assert_eq!(paths("for (;; MARK) { }"), 0);
}

#[test]
fn every_small_shape_keeps_its_meaning() {
    let (bodies, outcomes) =
        (shapes::all(setting("SHAPE_SIZE", 3) as usize), setting("SHAPE_OUTCOMES", 6));
    let threads = std::thread::available_parallelism().unwrap().get();
    let share = |first| {
        let mut examiner = Examiner::stock();
        examiner.hasty = true;
        let check = |body: &String| {
            shapes::check(&mut examiner, body, outcomes)
                .unwrap_or_else(|failed| panic!("{}\n{}", failed.0, failed.1))
        };
        bodies.iter().skip(first).step_by(threads).map(check).sum::<usize>()
    };
    let paths: usize = std::thread::scope(|scope| {
        let workers: Vec<_> = (0..threads).map(|first| scope.spawn(move || share(first))).collect();
        workers.into_iter().map(|worker| worker.join().unwrap()).sum()
    });
    println!("{} shapes, {paths} paths", bodies.len());
    assert!(paths > bodies.len());
}
