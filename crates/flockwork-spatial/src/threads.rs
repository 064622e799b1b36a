//! The one place that knows about rayon.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// The threads that work is spread over.
///
/// The default is a pool that all worlds share. It is as large as rayon's global pool, but is not that one, so
/// that other jobs cannot hold up a tick. Called from a thread of any rayon pool, it uses that pool instead.
///
/// Without the `parallel` feature all work runs on the calling thread.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(opaque, Clone))]
pub struct Threads(Pool);

#[derive(Clone, Debug, Default)]
enum Pool {
    #[default]
    Shared,
    Caller,
    #[cfg(feature = "parallel")]
    Own(std::sync::Arc<rayon::ThreadPool>),
}

impl Threads {
    /// The calling thread alone.
    pub const fn single() -> Self {
        Self(Pool::Caller)
    }

    /// A private pool in which `count` threads work at once. Zero counts as one.
    ///
    /// # Errors
    /// If the operating system refuses to start the threads.
    pub fn new(count: usize) -> std::io::Result<Self> {
        match count {
            #[cfg(feature = "parallel")]
            2.. => start_pool(count)
                .map(|pool| Self(Pool::Own(pool.into())))
                .map_err(std::io::Error::other),
            _ => Ok(Self::single()),
        }
    }

    /// How many threads work at once.
    pub fn count(&self) -> usize {
        match &self.0 {
            #[cfg(feature = "parallel")]
            Pool::Shared => rayon::current_num_threads(),
            #[cfg(feature = "parallel")]
            Pool::Own(pool) => pool.current_num_threads(),
            _ => 1,
        }
    }

    /// These threads, or the caller alone if a job over `points` points would be over before
    /// another thread woke up.
    pub fn for_size(&self, points: usize) -> &Self {
        const WORTH_WAKING: usize = 1024;
        static SINGLE: Threads = Threads::single();
        if points < WORTH_WAKING { &SINGLE } else { self }
    }

    /// Calls `work` once per task, in no fixed order. A task should take tens of microseconds.
    pub fn for_each<I: Iterator + Send>(&self, tasks: I, work: impl Fn(I::Item) + Sync) {
        self.for_each_with(&Scratch::default(), tasks, |(), task| work(task));
    }

    /// Like [`for_each`](Self::for_each), lending each thread one value from `scratch`.
    pub fn for_each_with<S: Default + Send, I: Iterator + Send>(
        &self,
        scratch: &Scratch<S>,
        tasks: I,
        work: impl Fn(&mut S, I::Item) + Sync,
    ) {
        let workers = match tasks.size_hint().1 {
            Some(0) => return,
            Some(1) => 1,
            most => self.count().min(most.unwrap_or(usize::MAX)),
        };
        let tasks = Mutex::new(tasks);
        let next = || lock(&tasks).next();
        self.run_on(workers, &|| {
            scratch.with(|mine| {
                while let Some(task) = next() {
                    work(mine, task);
                }
            });
        });
    }

    /// The caller is one of the workers, so work starts while the others are still waking.
    #[cfg_attr(
        not(feature = "parallel"),
        expect(clippy::needless_lifetimes, reason = "for the scope")
    )]
    fn run_on<'a>(&self, workers: usize, worker: &'a (dyn Fn() + Sync)) {
        #[cfg(feature = "parallel")]
        let share = |scope: &rayon::Scope<'a>| {
            let running = std::sync::Arc::new(());
            for _ in 1..workers {
                let running = running.clone();
                scope.spawn(move |_| {
                    worker();
                    drop(running);
                });
            }
            worker();
            // The others are on their last tasks. To sleep and be woken would take longer than those.
            const PATIENCE: usize = 200;
            for _ in (0..PATIENCE).take_while(|_| std::sync::Arc::strong_count(&running) > 1) {
                std::thread::yield_now();
            }
        };
        match workers {
            #[cfg(feature = "parallel")]
            2.. => match self.pool() {
                Some(pool) => pool.in_place_scope(share),
                None => rayon::in_place_scope(share),
            },
            _ => worker(),
        }
    }

    /// Runs code that calls rayon itself, on these threads.
    #[cfg(feature = "parallel")]
    pub(crate) fn install<R: Send>(&self, work: impl FnOnce() -> R + Send) -> R {
        match self.pool() {
            Some(pool) => pool.install(work),
            None => work(),
        }
    }

    /// The pool to use, unless that is the caller's own.
    #[cfg(feature = "parallel")]
    fn pool(&self) -> Option<&rayon::ThreadPool> {
        static SHARED: std::sync::OnceLock<Option<rayon::ThreadPool>> = std::sync::OnceLock::new();
        match &self.0 {
            Pool::Own(pool) => Some(pool),
            Pool::Shared if rayon::current_thread_index().is_none() => {
                SHARED.get_or_init(|| start_pool(rayon::current_num_threads()).ok()).as_ref()
            }
            _ => None,
        }
    }
}

#[cfg(feature = "parallel")]
fn start_pool(count: usize) -> Result<rayon::ThreadPool, rayon::ThreadPoolBuildError> {
    rayon::ThreadPoolBuilder::new()
        .num_threads(count)
        .thread_name(|number| format!("flockwork-{number}"))
        .build()
}

/// Per-thread working memory that is kept between calls to [`Threads::for_each_with`].
#[derive(Debug, Default)]
pub struct Scratch<S>(Mutex<Vec<S>>);

impl<S: Default> Scratch<S> {
    /// Lends `work` a value that no other thread is using.
    pub fn with(&self, work: impl FnOnce(&mut S)) {
        let mut mine = lock(&self.0).pop().unwrap_or_default();
        work(&mut mine);
        lock(&self.0).push(mine);
    }
}

/// A worker's panic reaches the caller by itself, so a poisoned lock has nothing to add.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Cuts `items` into consecutive slices of the given lengths, one for each task.
///
/// # Panics
/// If the lengths add up to more than `items` holds.
pub fn split_lengths<T>(
    mut items: &mut [T],
    lengths: impl Iterator<Item = usize>,
) -> impl Iterator<Item = &mut [T]> {
    lengths.map(move |length| {
        let (first, rest) = std::mem::take(&mut items).split_at_mut(length);
        items = rest;
        first
    })
}
