Name = "physics.ada@example.org"
Priority = 2000.0
PriorityFactor = 1000.0

Name = "physics.bo@example.org"
Priority = 1000.0
PriorityFactor = 1000.0

Name = "biology.di@example.org"
Priority = 800.0
PriorityFactor = 1000.0
Ceiling = 2

