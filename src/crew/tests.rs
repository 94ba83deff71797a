use super::*;
use std::collections::HashSet;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

#[test]
fn each_task_is_done_once_before_its_stage_ends() {
    for threads in [1, 2, 3, 17] {
        let mut counts = [0; 100];
        Pool::new(threads).work(|crew| {
            for stage in 1..=300 {
                crew.each(&mut counts, |count| *count += 1);
                assert_eq!(counts, [stage; 100], "on {threads} threads");
            }
        });
    }
}

#[test]
fn as_many_threads_work_as_were_asked_for() {
    for threads in [2, 5] {
        let (seen, start) = (Mutex::new(HashSet::new()), Instant::now());
        Pool::new(threads).work(|crew| {
            crew.each(0..40, |_| {
                seen.lock().unwrap().insert(std::thread::current().id());
                while seen.lock().unwrap().len() < threads && start.elapsed() < Duration::from_secs(20) {
                    std::thread::yield_now();
                }
            });
        });
        assert_eq!(seen.into_inner().unwrap().len(), threads);
    }
}

#[test]
fn a_helper_is_not_sent_while_others_use_every_thread() {
    let (pool, own) = (Pool::new(2), std::thread::current().id());
    pool.work(|_| {
        pool.work(|crew| {
            crew.each(0..20, |_| {
                std::thread::sleep(Duration::from_millis(1));
                assert_eq!(std::thread::current().id(), own);
            });
        });
    });
}

#[test]
fn a_panic_in_a_helper_reaches_the_thread_that_asked() {
    let (pool, own, has_failed) = (Pool::new(2), std::thread::current().id(), AtomicBool::new(false));
    let task = |_| {
        if std::thread::current().id() != own {
            has_failed.store(true, Ordering::Relaxed);
            std::panic::resume_unwind(Box::new(7));
        }
        while !has_failed.load(Ordering::Relaxed) {
            std::thread::yield_now();
        }
    };
    let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| pool.work(|crew| crew.each(0..2, task))));
    assert_eq!(outcome.unwrap_err().downcast_ref(), Some(&7));
}

#[test]
fn spans_reach_every_index_of_their_chunk() {
    let (mut items, indices) = ([0; 12], [1, 2, 5, 6, 11]);
    for (chunk, mut span) in indices.chunks(2).zip(spans(&mut items, &indices, 2)) {
        chunk.iter().for_each(|index| span[*index] = *index);
    }
    assert_eq!(items, [0, 1, 2, 0, 0, 5, 6, 0, 0, 0, 0, 11]);
}
