title: Body temperature of invented lizards
tree: lizards.nwk
traits: lizards.csv
models:
  size: temperature ~ log10(mass)
  habitat: temperature ~ log10(mass) + habitat
  crossed: {formula: temperature ~ log10(mass) * habitat, select: true}
reference: {habitat: forest}
labels:
  temperature: Body temperature (°C)
  mass: Mass (g)
  habitat: Habitat
