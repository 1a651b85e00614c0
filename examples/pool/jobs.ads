MyType = "Job"
ClusterId = 1
ProcId = 0
Owner = "ada"
User = "ada@example.org"
AccountingGroup = "physics.ada"
JobUniverse = 5
JobStatus = 2
RequestCpus = 1
RequestMemory = 2048
Rank = 0.0
Requirements = TARGET.Cpus >= RequestCpus && TARGET.Memory >= RequestMemory

MyType = "Job"
ClusterId = 1
ProcId = 1
Owner = "ada"
User = "ada@example.org"
AccountingGroup = "physics.ada"
JobUniverse = 5
JobStatus = 2
RequestCpus = 1
RequestMemory = 2048
Rank = 0.0
Requirements = TARGET.Cpus >= RequestCpus && TARGET.Memory >= RequestMemory

MyType = "Job"
ClusterId = 2
ProcId = 0
Owner = "ada"
User = "ada@example.org"
AccountingGroup = "physics.ada"
JobUniverse = 5
JobStatus = 1
RequestCpus = 1
RequestMemory = 2048
Rank = 0.0
Requirements = TARGET.Cpus >= RequestCpus && TARGET.Memory >= RequestMemory

MyType = "Job"
ClusterId = 2
ProcId = 1
Owner = "ada"
User = "ada@example.org"
AccountingGroup = "physics.ada"
JobUniverse = 5
JobStatus = 1
RequestCpus = 1
RequestMemory = 2048
Rank = 0.0
Requirements = TARGET.Cpus >= RequestCpus && TARGET.Memory >= RequestMemory

MyType = "Job"
ClusterId = 2
ProcId = 2
Owner = "ada"
User = "ada@example.org"
AccountingGroup = "physics.ada"
JobUniverse = 5
JobStatus = 1
RequestCpus = 1
RequestMemory = 2048
Rank = 0.0
Requirements = TARGET.Cpus >= RequestCpus && TARGET.Memory >= RequestMemory

MyType = "Job"
ClusterId = 2
ProcId = 3
Owner = "ada"
User = "ada@example.org"
AccountingGroup = "physics.ada"
JobUniverse = 5
JobStatus = 1
RequestCpus = 1
RequestMemory = 2048
Rank = 0.0
Requirements = TARGET.Cpus >= RequestCpus && TARGET.Memory >= RequestMemory

MyType = "Job"
ClusterId = 2
ProcId = 4
Owner = "ada"
User = "ada@example.org"
AccountingGroup = "physics.ada"
JobUniverse = 5
JobStatus = 1
RequestCpus = 1
RequestMemory = 2048
Rank = 0.0
Requirements = TARGET.Cpus >= RequestCpus && TARGET.Memory >= RequestMemory

MyType = "Job"
ClusterId = 2
ProcId = 5
Owner = "ada"
User = "ada@example.org"
AccountingGroup = "physics.ada"
JobUniverse = 5
JobStatus = 1
RequestCpus = 1
RequestMemory = 2048
Rank = 0.0
Requirements = TARGET.Cpus >= RequestCpus && TARGET.Memory >= RequestMemory

MyType = "Job"
ClusterId = 3
ProcId = 0
Owner = "bo"
User = "bo@example.org"
AccountingGroup = "physics.bo"
JobUniverse = 5
JobStatus = 1
RequestCpus = 1
RequestMemory = 16384
Rank = 0.0
Requirements = TARGET.Cpus >= RequestCpus && TARGET.Memory >= RequestMemory

MyType = "Job"
ClusterId = 3
ProcId = 1
Owner = "bo"
User = "bo@example.org"
AccountingGroup = "physics.bo"
JobUniverse = 5
JobStatus = 1
RequestCpus = 1
RequestMemory = 16384
Rank = 0.0
Requirements = TARGET.Cpus >= RequestCpus && TARGET.Memory >= RequestMemory

MyType = "Job"
ClusterId = 4
ProcId = 0
Owner = "cy"
User = "cy@example.org"
AccountingGroup = "biology.cy"
JobUniverse = 5
JobStatus = 1
RequestCpus = 1
RequestMemory = 2048
Rank = 0.0
Requirements = TARGET.GPUs >= RequestGPUs
RequestGPUs = 1

MyType = "Job"
ClusterId = 5
ProcId = 0
Owner = "cy"
User = "cy@example.org"
AccountingGroup = "biology.cy"
JobUniverse = 5
JobStatus = 1
RequestCpus = 1
RequestMemory = 500000
Rank = 0.0
Requirements = TARGET.Cpus >= RequestCpus && TARGET.Memory >= RequestMemory

MyType = "Job"
ClusterId = 6
ProcId = 0
Owner = "di"
User = "di@example.org"
AccountingGroup = "biology.di"
JobUniverse = 5
JobStatus = 1
RequestCpus = 1
RequestMemory = 2048
Rank = 0.0
Requirements = TARGET.Cpus >= RequestCpus && TARGET.Memory >= RequestMemory

MyType = "Job"
ClusterId = 6
ProcId = 1
Owner = "di"
User = "di@example.org"
AccountingGroup = "biology.di"
JobUniverse = 5
JobStatus = 1
RequestCpus = 1
RequestMemory = 2048
Rank = 0.0
Requirements = TARGET.Cpus >= RequestCpus && TARGET.Memory >= RequestMemory

MyType = "Job"
ClusterId = 6
ProcId = 2
Owner = "di"
User = "di@example.org"
AccountingGroup = "biology.di"
JobUniverse = 5
JobStatus = 1
RequestCpus = 1
RequestMemory = 2048
Rank = 0.0
Requirements = TARGET.Cpus >= RequestCpus && TARGET.Memory >= RequestMemory

MyType = "Job"
ClusterId = 6
ProcId = 3
Owner = "di"
User = "di@example.org"
AccountingGroup = "biology.di"
JobUniverse = 5
JobStatus = 1
RequestCpus = 1
RequestMemory = 2048
Rank = 0.0
Requirements = TARGET.Cpus >= RequestCpus && TARGET.Memory >= RequestMemory

MyType = "Job"
ClusterId = 7
ProcId = 0
Owner = "di"
User = "di@example.org"
AccountingGroup = "biology.di"
JobUniverse = 7
JobStatus = 1
RequestCpus = 1
RequestMemory = 2048
Rank = 0.0
Requirements = TARGET.Cpus >= RequestCpus && TARGET.Memory >= RequestMemory

