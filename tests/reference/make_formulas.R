# Writes the simulated data and R's answers that tests/stats reads. In this folder: Rscript make_formulas.R
suppressMessages({library(caper); library(nlme); library(metafor); library(phylolm); library(emmeans); library(MuMIn)})
set.seed(1)
answers <- list()
keep <- function(case, name, values) {
  answers[[length(answers) + 1]] <<- data.frame(case, name, value = sprintf("%.12g", unlist(values)))
}

# Species. The first level of each category is its commonest, so R's reference is ours.
n <- 48
tree <- rphylo(n, 1, 0)
tree$edge.length <- tree$edge.length / max(vcv(tree))
write.tree(tree, "formulas.nwk", digits = 15)
tree <- read.tree("formulas.nwk")
C <- vcv(tree)
evolve <- function() drop(t(chol(C)) %*% rnorm(n))
d <- data.frame(
  species = tree$tip.label, a = evolve() + rnorm(n, sd = 0.4), b = evolve(), c = rnorm(n), Body.Mass = exp(evolve()),
  g = sample(rep(c("fruit", "grass", "leaves"), c(20, 16, 12))), h = sample(rep(c("dry", "wet"), c(27, 21))),
  k = sample(rep(c(1, 2, 10), c(20, 16, 12))), se = runif(n, 0.05, 0.5), row.names = tree$tip.label
)
d$`leg length` <- runif(n, 1, 3)
d$y <- 1 + d$a * (0.5 + 0.4 * (d$g == "grass")) + 0.3 * d$b + 0.5 * (d$g == "leaves") + evolve() + rnorm(n, sd = 0.5)
rounded <- function(table) replace(table, TRUE, lapply(table, function(x) if (is.numeric(x)) round(x, 5) else x))
d <- rounded(d)
write.csv(d, "formulas_species.csv", row.names = FALSE, quote = FALSE)

# Individuals. `z` varies within species; R is given its species' mean and the deviation from that.
rows <- d[rep(1:n, sample(1:4, n, replace = TRUE)), c("species", "a", "g", "y")]
rows$z <- setNames(evolve(), d$species)[rows$species] + rnorm(nrow(rows), sd = 0.5)
rows$y <- rows$y + 0.4 * rows$z + rnorm(nrow(rows), sd = 0.6)
rows <- rounded(rows)
write.csv(rows, "formulas_individuals.csv", row.names = FALSE, quote = FALSE)
rows <- transform(rows, between = ave(z, species), within = z - ave(z, species), all = factor(1))

joined <- comparative.data(tree, d[c("species", "y", "a", "b", "g")], "species", vcv = TRUE)
fit <- pgls(y ~ a * g + b, joined, lambda = "ML")
keep("caper", "coefficients", summary(fit)$coefficients[, c(1, 2, 4)])
keep("caper", "fit", c(fit$param[["lambda"]], logLik(fit), summary(fit)$r.squared, summary(fit)$adj.r.squared))
keep("caper", "aic", c(fit$aic, fit$aicc))
keep("caper", "anova", head(anova(fit), -1)[c("Df", "F value", "Pr(>F)")])
keep("caper", "interval", fit$param.CI$lambda$ci.val)

for (method in c("ML", "REML")) {
  case <- paste("nlme", method)
  fit <- gls(y ~ a * g + b + h, d, corPagel(0.5, tree, form = ~species), method = method)
  keep(case, "coefficients", summary(fit)$tTable[, c(1, 2, 4)])
  keep(case, "fit", c(coef(fit$modelStruct$corStruct), fit$sigma^2, logLik(fit), AIC(fit)))
  keep(case, "marginal", car::Anova(fit)[c("Df", "Chisq")])
  keep(case, "sequential", anova(fit)[-1, c("F-value", "p-value")])

  # A random effect with the covariance C, and for `noise` another that is independent between species.
  rows$Z <- t(chol(C))[rows$species, ]
  for (noise in c(FALSE, TRUE)) {
    case <- paste("individuals", method, noise)
    random <- c(list(all = pdIdent(~ Z - 1)), if (noise) list(species = ~1))
    fit <- lme(y ~ a + g + between + within, rows, random, method = method)
    keep(case, "coefficients", summary(fit)$tTable[, 1:2])
    keep(case, "variances", fit$sigma^2 * c(rev(sapply(as.matrix(fit$modelStruct$reStruct), `[`, 1)), 1))
    keep(case, "fit", c(logLik(fit), AIC(fit)))

    case <- paste("metafor", method, noise)
    d$own <- d$species
    random <- c(list(~ 1 | species), if (noise) list(~ 1 | own))
    fit <- rma.mv(y ~ a + g, se^2, random = random, R = list(species = C), Rscale = "none", data = d,
                  method = method, test = "t", control = list(REMLf = FALSE))
    keep(case, "coefficients", fit[c("beta", "se", "pval")])
    keep(case, "variances", fit$sigma2)
    keep(case, "fit", c(logLik(fit), AIC(fit)))
    keep(case, "g", anova(fit, btt = 3:4)[c("QM", "QMp")])
  }
}

for (model in c("BM", "OUfixedRoot", "kappa", "delta", "EB")) {
  case <- paste("phylolm", sub("fixedRoot", "", model))
  fit <- suppressWarnings(phylolm(y ~ a + g, d, tree, model = model, measurement_error = TRUE))
  keep(case, "coefficients", summary(fit)$coefficients[, 1:2])
  keep(case, "parameters", c(fit$optpar, fit$sigma2, fit$sigma2_error))
  keep(case, "fit", c(fit$logLik, fit$aic))
}

fit <- gls(y ~ a * g + log(Body.Mass) * h + b + I(b^2), d, corPagel(0.6, tree, form = ~species, fixed = TRUE))
df <- n - length(coef(fit))
tabled <- function(grid) {
  table <- as.data.frame(summary(grid, infer = TRUE))
  table[c(match("SE", names(table)) - 1:0, match(c("p.value", "lower.CL", "upper.CL"), names(table)))]
}
means <- function(...) suppressMessages(emmeans(fit, "g", mode = "asymptotic", df = df, ...))
slopes <- function(...) suppressMessages(emtrends(fit, ..., mode = "asymptotic", df = df))
keep("emmeans", "means", tabled(means()))
keep("emmeans", "means at", tabled(means(at = list(a = 1, h = "wet"))))
for (adjust in c("tukey", "bonferroni", "none")) keep("emmeans", adjust, tabled(pairs(means(), adjust = adjust)))
keep("emmeans", "a by g", tabled(slopes("g", "a")))
keep("emmeans", "a", tabled(slopes(~1, "a")))
keep("emmeans", "mass by h", tabled(slopes("h", "log(Body.Mass)")))
keep("emmeans", "curve", tabled(slopes(~1, "b", delta.var = 1e-7)))

options(na.action = "na.fail")
subsets <- suppressMessages(dredge(gls(y ~ a * g + b + c, d, corPagel(0.5, tree, form = ~species), method = "ML")))
keep("MuMIn", "table", lapply(c("df", "logLik", "AICc", "weight"), function(name) as.numeric(subsets[[name]])))
average <- model.avg(subsets)
order <- c("(Intercept)", "a", "ggrass", "gleaves", "b", "c", "a:ggrass", "a:gleaves")
keep("MuMIn", "full", coefTable(average, full = TRUE, adjust.se = FALSE)[order, 1:2])
keep("MuMIn", "conditional", coef(average)[order])
keep("MuMIn", "importance", sw(subsets)[c("a", "g", "b", "c", "a:g")])

# Each design, summed down its columns with the weights sin(1), sin(2), ... Aliased columns are left out.
for (right in c(
  "1", "a*b", "a*g", "g*a", "g*h", "g*h*a", "g/a", "g/h", "a/g", "(g + h)/a", "g/h/a", "a:b", "a:g", "g + a:g", "a + a:g",
  "a:g + a:h", "a:g:h", "b:a + a", "a:g + g + a", "h + g + g:h", "g:h + h", "g:a + b:a", "g + a %in% g", "a %in% g",
  "0 + g",
  "g - 1", "-1 + a", "0 + a + g + h", "0 + g*h", "0 + g:h", "0 + a:g", "0 + g + a:g", "0 + a*g", "a + b - a", "a*b*c - a:b:c",
  "a*g - a", "(a+b+c)^2", "(a+g+h)^3", "(a + b)*(c + g)", "(a + b):(c + k)", "poly(a, 3)", "poly(a, 2)*g",
  "poly(a, 2, raw = TRUE)", "scale(a)*scale(b)", "k + I(k^2)", "I(-k^2) + I(2^-k)", "I(a*b/2 - c)", "factor(k)", "factor(k)*a",
  "log(Body.Mass)", "log(Body.Mass, 2) + sqrt(k) + exp(a)", "log10(`leg length`) + `leg length`:g", ".", ". - b", ".^2"
)) {
  X <- model.matrix(as.formula(paste("y ~", right)), if (startsWith(right, ".")) d[c("y", "a", "b", "g")] else d)
  factored <- qr(X)
  keep("design", right, sin(1:n) %*% X[, factored$pivot[1:factored$rank], drop = FALSE])
}
write.csv(do.call(rbind, answers), "formulas_answers.csv", row.names = FALSE, quote = 1:2)
