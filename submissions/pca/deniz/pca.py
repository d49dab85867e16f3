"""Plain Python, step by step as in the lesson. Nothing is kept that can be worked out again."""


def generator(seed):
    x = (seed ^ (seed >> 16)) * 2246822507 % 4294967296
    x = (x ^ (x >> 13)) * 3266489909 % 4294967296
    state = [x ^ (x >> 16)]

    def next_number():
        state[0] = (state[0] * 1664525 + 1013904223) % 4294967296
        return state[0] / 4294967296

    return next_number


def dot(a, b):
    return sum(a[i] * b[i] for i in range(len(a)))


def distance(a, b):
    return sum((a[i] - b[i]) ** 2 for i in range(len(a))) ** 0.5


def mean_of(table, j):
    return sum(row[j] for row in table) / len(table)


def deviation_of(table, j):
    mean = mean_of(table, j)
    return max((sum((row[j] - mean) ** 2 for row in table) / len(table)) ** 0.5, 1e-9)


def orthogonal_to(vector, earlier):
    for other in earlier:
        overlap = dot(vector, other)
        vector = [vector[i] - overlap * other[i] for i in range(len(vector))]
    return vector


def shifted(table, means, divisors):
    return [[(row[j] - means[j]) / divisors[j] for j in range(len(row))] for row in table]


def standardize(train, other):
    means = [mean_of(train, j) for j in range(len(train[0]))]
    deviations = [deviation_of(train, j) for j in range(len(train[0]))]
    return shifted(train, means, deviations), shifted(other, means, deviations)


def covariance(z):
    d = len(z[0])
    return [[sum(row[i] * row[j] for row in z) / len(z) for j in range(d)] for i in range(d)]


def power_directions(z, iterations):
    matrix = covariance(z)
    directions, variances = [], []
    while len(directions) < len(matrix):
        vector = [1 / (i + 1) for i in range(len(matrix))]
        for _ in range(iterations):
            product = orthogonal_to([dot(row, vector) for row in matrix], directions)
            length = dot(product, product) ** 0.5
            if length < 1e-9:
                return directions, variances
            vector = [entry / length for entry in product]
        directions.append(vector)
        variances.append(length)
    return directions, variances


def variance_share(variances, k):
    return sum(variances[:k]) / sum(variances)


def rebuild(row, directions):
    weights = [dot(row, direction) for direction in directions]
    return [sum(weights[i] * directions[i][j] for i in range(len(weights))) for j in range(len(row))]


def reconstruct(z, directions):
    return [rebuild(row, directions) for row in z]


def reconstruction_error(z, directions):
    total = 0.0
    for row in z:
        total += sum((row[j] - rebuild(row, directions)[j]) ** 2 for j in range(len(row))) ** 0.5
    return total / len(z)


def random_directions(k, n_columns, seed):
    r = generator(seed)
    rows = []
    while len(rows) < k:
        vector = orthogonal_to([r() + r() + r() - 1.5 for _ in range(n_columns)], rows)
        length = dot(vector, vector) ** 0.5
        if length > 1e-6:
            rows.append([entry / length for entry in vector])
    return rows


def random_baseline(z, k, seeds):
    total = 0.0
    for seed in seeds:
        total += reconstruction_error(z, random_directions(k, len(z[0]), seed))
    return total / len(seeds)


def distance_preservation(z, directions):
    projected = [[dot(row, direction) for direction in directions] for row in z]
    total, kept, pairs = 0.0, 0, 0
    for a in range(len(z)):
        for b in range(a + 1, len(z)):
            if distance(z[a], z[b]) >= 1e-9:
                ratio = distance(projected[a], projected[b]) / distance(z[a], z[b])
                total += ratio
                pairs += 1
                if ratio >= 0.9:
                    kept += 1
    return total / pairs, kept / pairs, pairs


def top_loadings(direction, count):
    return sorted(range(len(direction)), key=lambda j: -abs(direction[j]))[:count]


def scaling_study(train, held_out, scaled, k):
    columns = range(len(train[0]))
    means = [mean_of(train, j) for j in columns]
    deviations = [deviation_of(train, j) for j in columns]
    divisors = deviations if scaled else [1.0 for _ in columns]
    directions, variances = power_directions(shifted(train, means, divisors), 200)
    error, squares = 0.0, [0.0 for _ in columns]
    for row in shifted(held_out, means, divisors):
        left = [(row[j] - rebuild(row, directions[:k])[j]) * divisors[j] / deviations[j] for j in columns]
        error += dot(left, left) ** 0.5
        for j in columns:
            squares[j] += left[j] ** 2 / len(held_out)
    return variance_share(variances, k), error / len(held_out), squares
