# For machines that cannot confine hand-ins themselves. `grader grade` prints the command that runs it.
FROM python:3.12-slim

RUN apt-get update \
    && apt-get install --yes --no-install-recommends libseccomp2 \
    && rm -rf /var/lib/apt/lists/*

# Only root can enter /private. The class is mounted there, so it is closed even where a mount ignores file modes.
RUN mkdir --mode=700 /private
COPY . /private/source
RUN pip install --no-cache-dir "/private/source[postgres]" && rm -rf /private/source

# Each run starts from the image, so fill the caches of fonts and practice cases now.
RUN MPLCONFIGDIR=/root/.cache/lesson-grader/matplotlib python -c "import matplotlib.pyplot" \
    && python -c "from grader.course.loader import find_course as f; list(map(f().practice, f().outline.exercises))"

# The grader stays root: where the kernel has no Landlock, it runs hand-ins under another uid.
WORKDIR /private
ENTRYPOINT ["grader"]
