"""Well-known packages that do the same job, so that a change from one to another is a swap even if nothing says so."""

import re
from collections import defaultdict
from functools import cache

# One job on each line. A Go module goes by its last two steps, and a family on npm may go by its scope.
_JOBS = """
requests httpx aiohttp niquests httplib2
flake8 pylint pyflakes ruff
black yapf autopep8 ruff
isort reorder-python-imports ruff
mypy pyright basedpyright pytype pyrefly ty
nose nose2 pytest
tox nox
pre-commit prek
flask django fastapi starlette tornado sanic litestar quart bottle falcon
click typer cyclopts docopt fire
arrow pendulum whenever maya
pyyaml ruamel-yaml
toml tomli tomlkit rtoml
ujson orjson simplejson msgspec
marshmallow pydantic msgspec
pandas polars
psycopg2 psycopg2-binary psycopg asyncpg pg8000
celery rq dramatiq huey arq
backoff retrying tenacity stamina
appdirs platformdirs
python-jose pyjwt joserfc
sphinx mkdocs mkdocs-material zensical
axios got ky node-fetch cross-fetch superagent request undici ofetch
moment dayjs date-fns luxon
lodash lodash-es underscore ramda es-toolkit remeda
jest vitest mocha ava jasmine tap uvu
cypress puppeteer playwright @playwright/test
jsdom happy-dom
tslint eslint oxlint @biomejs/biome xo
prettier oxfmt dprint @biomejs/biome
webpack parcel vite @rspack/core @rsbuild/core react-scripts
tsup tsdown unbuild microbundle tsdx
ts-node tsx esno esbuild-register
@vitejs/plugin-react @vitejs/plugin-react-swc
chalk colors kleur picocolors colorette ansis ansi-colors tinyrainbow
commander yargs cac meow minimist mri sade citty
inquirer enquirer prompts @inquirer/prompts @clack/prompts
glob globby fast-glob tinyglobby
execa tinyexec
express koa fastify hono
joi yup zod valibot superstruct arktype
prisma drizzle-orm typeorm sequelize knex kysely
winston pino bunyan
react preact vue svelte solid-js
redux @reduxjs/toolkit mobx zustand jotai recoil
swr react-query @tanstack/react-query
react-router react-router-dom wouter @tanstack/react-router
formik react-hook-form
classnames clsx
node-sass sass sass-embedded
monaco-editor codemirror @codemirror @tiptap slate lexical quill
husky lefthook simple-git-hooks
lerna nx turbo
chrono time jiff
structopt clap argh pico-args bpaf lexopt
failure error-chain anyhow eyre color-eyre
log slog tracing
reqwest ureq isahc surf attohttpc
actix-web axum rocket warp tide poem
async-std smol tokio
diesel sqlx sea-orm
lazy-static once-cell
dirs dirs-next directories home etcetera xdg
termion crossterm termwiz
tui ratatui
ansi-term colored owo-colors yansi nu-ansi-term anstyle
atty is-terminal
serde-yaml serde-yml serde-yaml-ng serde-norway serde-saphyr
bincode postcard rkyv
git2 gix
nom winnow pest chumsky
fxhash rustc-hash ahash fnv foldhash
gorilla/mux go-chi/chi gin-gonic/gin labstack/echo gofiber/fiber julienschmidt/httprouter
sirupsen/logrus go-uber-org/zap rs/zerolog go-kit/log
spf13/cobra urfave/cli alecthomas/kong alecthomas/kingpin
spf13/viper knadh/koanf
lib/pq jackc/pgx
mattn/go-sqlite3 modernc-org/sqlite ncruces/go-sqlite3
satori/go-uuid gofrs/uuid google/uuid pborman/uuid
dgrijalva/jwt-go golang-jwt/jwt lestrrat-go/jwx
gopkg-in/yaml ghodss/yaml goccy/go-yaml go-yaml-in/yaml sigs-k8s-io/yaml
golang/mock go-uber-org/mock
russross/blackfriday yuin/goldmark gomarkdown/markdown
"""


def rivals_of(name: str) -> set[str]:
    """Return the short names of the other packages that do what this one does."""
    return _rivals().get(short_name(name), set())


def short_name(name: str) -> str:
    return re.sub(r"[_.]", "-", "/".join(name.lower().split("/")[-2:]))


@cache
def _rivals() -> dict[str, set[str]]:
    found: defaultdict[str, set[str]] = defaultdict(set)
    for names in map(str.split, _JOBS.splitlines()):
        for name in names:
            found[name] |= {*names} - {name}
    return found
