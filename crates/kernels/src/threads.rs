//! Shares a loop among the processor's cores.
//!
//! A token takes hundreds of these hand-offs, each a few microseconds from the next. A general
//! pool yields between them, which on a busy machine gives away a whole time slice each time.
//! Here a thread spins briefly and then sleeps, and nobody waits for one that has not started.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

const SPIN: Duration = Duration::from_micros(60);
/// Beyond this, memory is the limit and more threads only add waiting.
const MOST_UNASKED: usize = 16;
pub const MOST_THREADS: usize = 256;

#[derive(Clone)]
struct Offer {
    work: &'static (dyn Fn() + Sync),
    owner: Thread,
}

static OFFER: Mutex<Option<Offer>> = Mutex::new(None);
static OFFERS_MADE: AtomicUsize = AtomicUsize::new(0);
/// Threads that took the offer and have not finished with it.
static WORKING: AtomicUsize = AtomicUsize::new(0);
/// Locked by the one caller that has the pool.
static POOL: Mutex<Vec<Thread>> = Mutex::new(Vec::new());
static COUNT: LazyLock<AtomicUsize> = LazyLock::new(|| usual_count().into());

/// How many threads share a loop, the caller included.
pub fn count() -> usize {
    COUNT.load(Ordering::Relaxed)
}

pub fn set_count(count: usize) {
    COUNT.store(count.clamp(1, MOST_THREADS), Ordering::Relaxed);
}

fn usual_count() -> usize {
    thread::available_parallelism().map_or(1, usize::from).min(MOST_UNASKED)
}

/// Calls `run` on every task. If another caller has the pool, this one works alone.
pub fn for_each<T>(tasks: impl Iterator<Item = T> + Send, run: impl Fn(T) + Sync) {
    let worth_sharing = tasks.size_hint().1.is_none_or(|most| most > 1) && count() > 1;
    let Some(mut pool) = worth_sharing.then(|| POOL.try_lock().ok()).flatten() else {
        return tasks.for_each(run);
    };
    let assistants = count() - 1;
    for rank in pool.len()..assistants {
        // If no more threads can be had, those that there are do the work.
        let spawned = thread::Builder::new().name("kernel".into()).spawn(move || assist(rank));
        pool.extend(spawned.map(|handle| handle.thread().clone()));
    }
    let tasks = Mutex::new(tasks.fuse());
    let next = || lock(&tasks).next();
    let work = || std::iter::from_fn(next).for_each(&run);

    let work: &(dyn Fn() + Sync) = &work;
    // SAFETY: only the lifetime changes. `Withdraw` is dropped before anything that `work`
    // borrows, also in a panic, and it waits until no other thread can still call it.
    let work =
        unsafe { std::mem::transmute::<&(dyn Fn() + Sync), &'static (dyn Fn() + Sync)>(work) };
    let _withdraw = Withdraw;
    *lock(&OFFER) = Some(Offer { work, owner: thread::current() });
    OFFERS_MADE.fetch_add(1, Ordering::Release);
    pool.iter().take(assistants).for_each(Thread::unpark);
    work();
}

struct Withdraw;

impl Drop for Withdraw {
    fn drop(&mut self) {
        *lock(&OFFER) = None;
        wait_until(|| WORKING.load(Ordering::Acquire) == 0);
    }
}

fn assist(rank: usize) {
    let mut seen = 0;
    loop {
        wait_until(|| OFFERS_MADE.load(Ordering::Acquire) != seen);
        seen = OFFERS_MADE.load(Ordering::Acquire);
        if rank + 1 >= count() {
            thread::park();
            continue;
        }
        let offer = lock(&OFFER);
        let Some(Offer { work, owner }) = offer.clone() else { continue };
        WORKING.fetch_add(1, Ordering::Relaxed);
        drop(offer);
        // The owner would otherwise go on with results that were never written.
        if catch_unwind(AssertUnwindSafe(work)).is_err() {
            std::process::abort();
        }
        WORKING.fetch_sub(1, Ordering::Release);
        owner.unpark();
    }
}

fn wait_until(done: impl Fn() -> bool) {
    let start = Instant::now();
    while !done() {
        if start.elapsed() < SPIN { std::hint::spin_loop() } else { thread::park() }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    // These locks are held for nanoseconds, and sleeping on one costs microseconds.
    for _ in 0..1000 {
        if let Ok(guard) = mutex.try_lock() {
            return guard;
        }
        std::hint::spin_loop();
    }
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
