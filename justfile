# List the recipes.
default:
    @just --list

# Run the tests.
test:
    cargo test

# Run everything that CI runs.
ci:
    bash .ci/run

# Print the speed ratios. Name sections to run only those: `just ratios baseline cliffs`.
ratios *sections:
    cargo bench --bench ratios -- {{sections}}

# Run the criterion benchmarks of whole ticks and of each stage: `just bench classic/grid`.
bench *filter:
    cargo bench --bench tick -- {{filter}}

# Race the `planar` workload against krABMaga, one thread each. Needs fontconfig's headers.
peers:
    cargo run --release --manifest-path benches/peers/Cargo.toml --target-dir target

# Redraw the pictures in the docs.
pictures:
    cargo run --release -- run flock-2d --ticks 750 --every 5 --size 480x290 --render docs/images/flock.gif
    cargo run --release -- run horde --ticks 1000 --every 10 --size 400x260 --render docs/images/horde.gif
    cargo run --release -- run towers --ticks 1500 --size 720x480 --render docs/images/towers.png
