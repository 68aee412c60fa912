words: >-
  acorn admiral alley amber anchor antler arch attic badge ballot bamboo banner barley basin beacon blanket border
  bramble bridge bucket cabin cactus candle canyon carpet castle cedar chalk chimney cinder cliff clover cobalt comet
  copper coral cradle crater dagger daisy delta desert diesel dolphin dome dragon drift dune eagle echo elbow ember
  engine envelope fable falcon feather fern ferry fiddle flint forest fossil fountain galaxy garden garnet glacier
  glove granite gravel grove harbor harvest hazel helmet hinge hollow honey horizon iceberg igloo indigo inlet island
  ivory jacket jasmine jelly jewel journal jungle kayak kernel kettle kingdom kitten knuckle ladder lagoon lantern
  lava ledger linen lobster lumber magnet mantle maple marble meadow meteor mirror monsoon mosaic napkin nectar needle
  nickel noodle nugget oasis ocean olive opal orbit orchard oyster paddle palace parcel pebble pepper pillar planet
  plaza pocket prairie prism quarry quartz quill quiver radar raft raven ribbon ridge river rocket saddle saffron
  sailor satchel shadow shelter silver spindle spruce stable summit tablet temple thicket thimble thunder timber
  torch tulip tunnel umber uniform urchin valley velvet vessel village violet voyage wagon walnut wharf whistle
  willow window winter yacht yarn yeast yonder zebra zenith zephyr zinc zipper

# Every noun forms its plural with "s" and belongs to one category only.
categories:
  fruits: apple apricot banana fig grape guava lemon lime melon nectarine orange papaya pear pineapple plum tangerine
  vegetables: artichoke beet cabbage carrot cauliflower leek onion parsnip rutabaga shallot turnip yam
  animals: badger bear camel cat dog donkey elephant frog goat horse lion otter owl rabbit snail tiger
  musical instruments: accordion bassoon cello clarinet drum flute guitar harp oboe piano trombone trumpet tuba violin
  pieces of furniture: armchair bed bookcase cabinet chair cupboard desk dresser sofa stool table wardrobe
  vehicles: ambulance bicycle car jeep limousine minivan motorcycle scooter taxi tractor tram truck

people: [Ada, Boris, Chen, Dara, Emil, Farah, Goran, Hana, Ivo, Jun, Kofi, Lena, Mateo, Nia, Omar, Priya]
objects: [bell, brush, coin, comb, cup, fan, hat, key, kite, lamp, map, mask, pen, ring, rope, scarf]
towns: [Bergen, Cork, Dakar, Graz, Hanoi, Kyoto, Leeds, Lima, Lyon, Perth, Porto, Quito]

products: [backpack, blender, camera, heater, keyboard, kettle, mattress, printer, router, tent, toaster, watch]
praise: [excellent, superb, dependable, wonderful, well made, delightful, flawless, terrific, first-rate, a bargain]
blame: [useless, dreadful, unreliable, awful, badly made, disappointing, shoddy, terrible, second-rate, a rip-off]
# `meant` is the writer's present view of the product. It comes first in half of the forms.
reviews:
  - "I expected this {product} to be {other}, and it turned out to be {meant}."
  - "This {product} turned out to be {meant}, though I expected it to be {other}."
  - "My old {product} was {other}; this one is {meant}."
  - "This {product} is {meant}, whereas my old one was {other}."
  - "My neighbor calls this {product} {other}, but I find it {meant}."
  - "I find this {product} {meant}, even if my neighbor calls it {other}."
  - "At first this {product} seemed {other}; a month on, I know it is {meant}."
  - "Today I would call this {product} {meant}, although at first it seemed {other}."
  - "Far from being {other}, this {product} is {meant}."
  - "This {product} is {meant}, and far from being {other}."
  - "Whoever wrote that this {product} is {other} never tried it: it is {meant}."
  - "Whoever wrote that this {product} is {meant} was right, and those who say {other} never tried it."
  - "It would be a lie to call this {product} {other} when it is plainly {meant}."
  - "I cannot deny that this {product} is {meant}, and it would be a lie to call it {other}."
  - "The rival brand's {product} is {other}, unlike this one, which is {meant}."
  - "This {product} is {meant}, unlike the rival brand's, which is {other}."
