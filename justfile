# List the recipes.
default:
    @just --list

# Run the tests.
test:
    cargo test

# Run everything that CI runs.
ci:
    bash .ci/run

# Run the examples of the last release's manual on today's code. Needs git and Python.
released:
    python3 -B .ci/released/check.py

# Store the state hashes of the pinned scenarios, after a change that was meant to alter them.
accept-bits:
    FLOCKWORK_ACCEPT_BITS=1 cargo test --test loader pinned::the_state_hashes

# Check the pinned hashes on other processors. portable/run says what each needs.
portable *processors="avx512 wasm wasm-simd aarch64":
    bash portable/run {{processors}}

# Print the speed ratios. Name sections to run only those: `just ratios baseline cliffs`.
ratios *sections:
    cargo bench --bench ratios -- {{sections}}

# Time the scenes. Name sections to run only those: threads, plain, tenfold, detail or flight.
scenes *sections:
    cargo bench --bench scenes -- {{sections}}

# Run 500 random jams, or those with these numbers, and list the ones in which not all arrive.
jams *numbers:
    cargo bench --bench jams -- {{numbers}}

# Run the criterion benchmarks of whole ticks and of each stage: `just bench classic/grid`.
bench *filter:
    cargo bench --bench tick -- {{filter}}

# Race against RVO2, JuPedSim, Mesa, krABMaga and landmass, one thread each. Needs Python and fontconfig's headers.
peers: wheel
    target/peers/bin/pip install --quiet --requirement benches/peers/requirements.txt
    target/peers/bin/python benches/peers/crowds.py target/peers/bin/flockwork
    target/peers/bin/python benches/peers/boids.py
    cargo run --release --manifest-path benches/peers/Cargo.toml --target-dir target

# Build the Python package into target/wheels, and install it into target/peers.
wheel:
    python3 -m venv target/peers
    target/peers/bin/pip install --quiet maturin numpy
    target/peers/bin/maturin build --release --interpreter target/peers/bin/python --manifest-path crates/flockwork-python/Cargo.toml
    target/peers/bin/pip install --quiet --force-reinstall --no-deps --no-index --find-links target/wheels flockwork

# Time the Python package's calls.
python-ratios: wheel
    target/peers/bin/python benches/python.py
    target/peers/bin/python benches/batch.py

# Lint and test the Python package.
test-python:
    bash .ci/python

# Redraw the pictures in the docs.
pictures:
    cargo run --release -- run starlings --set flocks.starlings.spawn.count=8000 --set 'flocks.starlings.turbulence={scale=35,weight=0.3}' --ticks 500 --every 5 --camera 20,14 --size 560x280 --no-expect --render docs/images/starlings.gif
    cargo run --release -- run starlings --set flocks.starlings.spawn.count=10000 --ticks 700 --camera 20,12 --follow starlings --size 720x320 --no-expect --render docs/images/starlings.png
    cargo run --release -- run horde --ticks 1000 --every 10 --size 400x260 --render docs/images/horde.gif
    cargo run --release -- run rooms --ticks 500 --size 720x440 --render docs/images/rooms.png
    cargo run --release -- run evacuation --ticks 750 --size 800x610 --render docs/images/evacuation.png
    cargo run --release -- run bottleneck --ticks 1000 --density-map docs/images/densities.png
    cargo run --release -- run herd --ticks 600 --size 720x440 --no-expect --render docs/images/herd.png
    cargo run --release -- run march --ticks 2250 --size 480x480 --no-expect --render docs/images/march.png
    cargo run --release -- run swarmalators --color-by phase --color-period 6.283 --size 360x360 --render docs/images/swarmalators.png
    cargo run --release -- run towers --ticks 1500 --size 720x480 --render docs/images/towers.png
    cargo run --release -- run murmuration --ticks 1000 --trails 0.6 --camera 20,15 --size 720x420 --no-expect --render docs/images/murmuration.png

# Redraw docs/gallery.md and its pictures.
gallery: wheel
    target/peers/bin/pip install --quiet pillow
    target/peers/bin/python docs/gallery.py target/peers/bin/flockwork

# Redraw the plots in docs/studies.md.
plots:
    cargo run --release -- sweep vicsek --vary flocks.particles.vicsek.noise=0:6:0.5 --vary flocks.particles.spawn.count=40,100,400 --seeds 5 --burn-in 1000 --measure polarization --out target/vicsek.csv --plot docs/images/vicsek.svg
    cargo run --release -- sweep couzin --vary flocks.fish.couzin.orientation=1:4:0.25,3.75:1:0.25 --carry --seeds 15 --ticks 2000 --burn-in 1000 --every 10 --measure polarization,angular_momentum --out target/couzin.csv --plot docs/images/couzin.svg

# Open a scenario in the viewer: `just view murmuration`.
view *arguments:
    cargo run --release -p flockwork-viewer -- {{arguments}}

# Run a windowed example: flock, horde, herd or avian.
example name:
    cargo run --release -p flockwork-viewer --example {{name}}

# Build the npm package, and the playground and the manual into target/web. Needs Node.
web:
    bash crates/flockwork-web/build site

# Serve those on this computer.
web-serve:
    npm --prefix crates/flockwork-web run serve

# Lint and test them. Needs Chromium.
test-web: web
    cargo build
    npm --prefix crates/flockwork-web run check
    npm --prefix crates/flockwork-web test

# Time a tick in Chromium against the command.
web-ratios: web
    cargo build --release
    npm --prefix crates/flockwork-web run bench -- "$PWD/target/release/flockwork"

# Test scenarios as assets, and rollback under bevy_ggrs.
test-games:
    cargo test --profile quick -p flockwork-assets -p flockwork-gizmos -p flockwork-ggrs

# Test with real MPI ranks. Needs Open MPI and libclang.
test-ranks:
    cargo test --features flockwork-cli/mpi --test cli ranks::

# Time two MPI ranks against one.
ranks:
    cargo build --release --features flockwork-cli/mpi --bin flockwork
    python3 benches/ranks.py target/release/flockwork

# Fuzz a reader, which is scenario, formula, checkpoint, state, table, obj, gltf, wkt, map or png. Needs a C++ compiler.
fuzz reader seconds="300":
    bash fuzz/run {{reader}} {{seconds}}

# Install the command from the output of `cargo package`, and run it.
packages:
    bash .ci/packages install
